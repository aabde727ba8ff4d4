#include "core/client/producer/partition_queue.hpp"

#include <algorithm>

#include "core/client/cluster_view.hpp"

namespace faultline::client {
namespace {

/// Whether the leader says that the stamp does not follow from what it has.
bool is_sequence_error(wire::ErrorCode error) {
  return error == wire::ErrorCode::out_of_order_sequence_number ||
         error == wire::ErrorCode::unknown_producer_id ||
         error == wire::ErrorCode::invalid_producer_epoch;
}

bool is_size_error(wire::ErrorCode error) {
  return error == wire::ErrorCode::message_too_large ||
         error == wire::ErrorCode::record_list_too_large;
}

/// Whether the attempt surely wrote nothing.
bool precedes_append(wire::ErrorCode error) {
  return is_sequence_error(error) || is_size_error(error) ||
         error == wire::ErrorCode::not_enough_replicas || error == wire::ErrorCode::corrupt_message;
}

}  // namespace

Leader PartitionQueue::leader() const {
  return topic_.has(name_.partition) ? topic_.leaders[name_.partition] : Leader();
}

std::size_t PartitionQueue::backlog() const { return batches_.size() - next_index(); }

std::optional<Instant> PartitionQueue::oldest() const {
  if (batches_.empty()) return std::nullopt;
  return batches_.front().created;
}

ProducerBatch* PartitionQueue::batch_for(const wire::NewRecord& record) {
  if (batches_.empty()) return nullptr;
  ProducerBatch& last = batches_.back();
  // The halves of a batch are open again, but their records have been counted.
  return !last.retry_at && last.content.fits(record, settings_.batch_size) ? &last : nullptr;
}

std::size_t PartitionQueue::next_index() const {
  const auto waits = [](const ProducerBatch& batch) { return !batch.attempt; };
  return std::ranges::find_if(batches_, waits) - batches_.begin();
}

bool PartitionQueue::may_overlap(const ProducerBatch& next) const {
  // The limit on a connection does not keep the order when the leader changes (KAFKA-3197).
  const bool one_at_a_time = settings_.max_in_flight_requests_per_connection == 1;
  if (one_at_a_time && defect_ != Defect::in_flight_per_connection) return false;
  if (!settings_.enable_idempotence) return true;
  return !next.stamp && pipelining_to_.valid() && pipelining_to_ == leader().id;
}

std::optional<Instant> PartitionQueue::due_at(bool linger) const {
  const std::size_t index = next_index();
  if (index == batches_.size()) return std::nullopt;
  if (transactional() && enlistment_ != Enlistment::done) return std::nullopt;
  const ProducerBatch& next = batches_[index];
  if (unanswered_ > 0 && !may_overlap(next)) return std::nullopt;

  if (next.retry_at) return leader().epoch > next.tried_in ? next.created : *next.retry_at;
  const bool full = index + 1 < batches_.size() ||
                    std::cmp_greater_equal(next.content.size(), settings_.batch_size);
  return linger && !full ? next.created + settings_.linger : next.created;
}

bool PartitionQueue::needs_new_id(ProducerId latest) const {
  return settings_.enable_idempotence && !transactional() && sequencer_.needs_new_id(latest);
}

ProducerBatch& PartitionQueue::take(ProducerId latest) {
  ProducerBatch& batch = batches_[next_index()];
  if (settings_.enable_idempotence) {
    const bool smooth = !batch.stamp && sequencer_.established();
    pipelining_to_ = smooth ? leader().id : BrokerId();
    if (!batch.stamp) batch.stamp = sequencer_.stamp(latest, batch.content.record_count());
  }
  batch.attempt = ++attempts_;
  batch.tried_in = leader().epoch;
  ++unanswered_;
  return batch;
}

void PartitionQueue::answered(AttemptId attempt, wire::ErrorCode error, Offset base_offset,
                              Instant now, Random& random) {
  --unanswered_;
  const auto batch = std::ranges::find(batches_, attempt, &ProducerBatch::attempt);
  if (batch != batches_.end()) {
    batch->attempt.reset();
    if (error == wire::ErrorCode::none || error == wire::ErrorCode::duplicate_sequence_number) {
      succeed(batch, base_offset);
    } else {
      refused(batch, error, now, random);
    }
  }
  close_gap();
}

void PartitionQueue::give_up(Instant cutoff, wire::ErrorCode error) {
  while (!batches_.empty() && batches_.front().created <= cutoff) finish(batches_.begin(), error);
  close_gap();
}

void PartitionQueue::enlist(ProducerId id, ProducerEpoch epoch) {
  enlistment_ = Enlistment::done;
  if (!sequencer_.adopt(id, epoch)) return;
  gap_ = Gap::none;
  pipelining_to_ = {};
}

bool PartitionQueue::leave_transaction() {
  return std::exchange(enlistment_, Enlistment::none) == Enlistment::done && gap_ != Gap::none;
}

void PartitionQueue::succeed(const Position& batch, Offset base_offset) {
  sequencer_.acknowledged();
  // Those before it are in the log already, or can no longer enter it in order.
  for (auto earlier = batches_.begin(); earlier != batch; ++earlier) earlier->in_doubt = true;
  finish(batch, wire::ErrorCode::none, base_offset);
}

void PartitionQueue::refused(const Position& batch, wire::ErrorCode error, Instant now,
                             Random& random) {
  pipelining_to_ = {};
  if (!precedes_append(error)) batch->in_doubt = true;
  if (is_size_error(error) && batch->content.record_count() > 1) return split(batch, now);

  const bool out_of_sequence = batch->stamp && is_sequence_error(error);
  // Behind a batch that is still to be retried, that error is only to be expected.
  if (out_of_sequence && batch == batches_.begin()) gap_ = Gap::certain;
  const bool hopeless = transactional() && gap_ == Gap::certain;
  if ((out_of_sequence || wire::retriable(error)) && !hopeless &&
      batch->failures < settings_.retries) {
    batch->retry_at = now + retry_backoff(settings_).pause(++batch->failures, random);
  } else {
    finish(batch, error);
  }
}

void PartitionQueue::split(const Position& batch, Instant now) {
  auto [front, back] = batch->content.halves();
  ProducerBatch first{.content = std::move(front),
                      .created = batch->created,
                      .stamp = batch->stamp,
                      .failures = batch->failures,
                      .in_doubt = batch->in_doubt,
                      .retry_at = now};
  batch->content = std::move(back);
  batch->retry_at = now;
  if (batch->stamp) {
    batch->stamp->base_sequence =
        wire::advance_sequence(batch->stamp->base_sequence, first.content.record_count());
  }
  batches_.insert(batch, std::move(first));
}

PartitionQueue::Position PartitionQueue::finish(const Position& batch, wire::ErrorCode error,
                                                Offset base_offset) {
  if (error != wire::ErrorCode::none && batch->stamp) {
    gap_ = std::max(gap_, Gap::possible);
    pipelining_to_ = {};
  }
  finished_.push_back({&name_, batch->content.take_tokens(), error, base_offset, batch->reserved});
  return batches_.erase(batch);
}

void PartitionQueue::close_gap() {
  if (gap_ == Gap::none || unanswered_ > 0 || transactional()) return;
  const bool stamps_left = !batches_.empty() && batches_.front().stamp;
  if (gap_ == Gap::possible && stamps_left) return;

  for (auto batch = batches_.begin(); batch != batches_.end() && batch->stamp;) {
    if (batch->in_doubt) {
      batch = finish(batch, wire::ErrorCode::out_of_order_sequence_number);
    } else {
      (batch++)->stamp.reset();
    }
  }
  sequencer_.bump_epoch();
  gap_ = Gap::none;
}

}  // namespace faultline::client
