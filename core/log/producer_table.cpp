#include "core/log/producer_table.hpp"

#include <algorithm>
#include <utility>

namespace faultline::log {

using wire::ErrorCode;

const ProducerTable::Producer* ProducerTable::find(ProducerId id) const {
  const auto found = producers_.find(id);
  return found == producers_.end() ? nullptr : &found->second;
}

bool ProducerTable::knows_a_marker() const {
  return std::ranges::any_of(producers_,
                             [](const auto& entry) { return entry.second.last_marker.valid(); });
}

const ProducerTable::Batch* ProducerTable::original_of(const wire::BatchHeader& batch) const {
  const wire::ProducerStamp stamp = batch.producer();
  const Producer* producer = find(stamp.id);
  if (producer == nullptr || producer->epoch != stamp.epoch) return nullptr;
  for (const Batch& stored : producer->batches) {
    if (stored.first_sequence == stamp.base_sequence &&
        stored.last_sequence == batch.last_sequence()) {
      return &stored;
    }
  }
  return nullptr;
}

ErrorCode ProducerTable::check(const wire::BatchHeader& batch) const {
  const wire::ProducerStamp stamp = batch.producer();
  const Producer* producer = find(stamp.id);
  if (producer == nullptr) return ErrorCode::none;
  if (stamp.epoch < producer->epoch) return ErrorCode::invalid_producer_epoch;
  const std::int32_t expected =
      stamp.epoch > producer->epoch ? 0 : wire::advance_sequence(producer->last_sequence(), 1);
  if (stamp.base_sequence >= 0 && stamp.base_sequence != expected) {
    return ErrorCode::out_of_order_sequence_number;
  }
  const bool leaves_transaction = producer->transaction_start.valid() && !stamp.transactional;
  return leaves_transaction ? ErrorCode::invalid_txn_state : ErrorCode::none;
}

ErrorCode ProducerTable::check(const wire::Marker& marker) const {
  if (!marker.producer.valid()) return ErrorCode::invalid_record;
  const Producer* producer = find(marker.producer);
  if (producer == nullptr) return ErrorCode::none;
  if (marker.epoch < producer->epoch) return ErrorCode::invalid_producer_epoch;
  const bool deposed = marker.coordinator_epoch < producer->coordinator_epoch;
  return deposed ? ErrorCode::transaction_coordinator_fenced : ErrorCode::none;
}

std::optional<AbortedTransaction> ProducerTable::add(const wire::RecordBatch& batch) {
  const wire::ProducerStamp stamp = batch.producer();
  if (!stamp.id.valid()) return std::nullopt;
  Producer& producer = enter(stamp.id, stamp.epoch, batch.max_timestamp());
  if (batch.control()) return end_transaction(producer, batch);
  if (stamp.transactional) open_transaction(producer, batch.base_offset());
  if (stamp.base_sequence >= 0) {
    if (producer.batches.size() >= batches_kept) producer.batches.erase(producer.batches.begin());
    producer.batches.push_back({stamp.base_sequence, batch.last_sequence(), batch.base_offset(),
                                batch.last_offset(), batch.max_timestamp()});
  }
  return std::nullopt;
}

void ProducerTable::expire(WallTime time) {
  std::erase_if(producers_, [&](const auto& entry) {
    return entry.second.last_timestamp <= time && !entry.second.transaction_start.valid();
  });
}

Offset ProducerTable::first_unstable(Offset high_watermark) const {
  const Offset first = open_.empty() ? high_watermark : std::min(high_watermark, open_.front());
  const auto unreplicated = std::ranges::lower_bound(ended_, high_watermark, {}, &Ended::marker);
  return unreplicated == ended_.end() ? first : std::min(first, unreplicated->first);
}

void ProducerTable::note_replicated(Offset high_watermark) {
  ended_.erase(ended_.begin(),
               std::ranges::lower_bound(ended_, high_watermark, {}, &Ended::marker));
}

ProducerTable::Producer& ProducerTable::enter(ProducerId id, ProducerEpoch epoch,
                                              WallTime timestamp) {
  Producer& producer = producers_[id];
  if (std::exchange(producer.epoch, epoch) != epoch) producer.batches.clear();
  producer.last_timestamp = timestamp;
  return producer;
}

void ProducerTable::open_transaction(Producer& producer, Offset first) {
  if (producer.transaction_start.valid()) return;
  producer.transaction_start = first;
  open_.insert(std::ranges::upper_bound(open_, first), first);
}

// A marker that compaction has emptied counts as an abort: see with_missed_marker().
std::optional<AbortedTransaction> ProducerTable::end_transaction(Producer& producer,
                                                                 const wire::RecordBatch& marker) {
  const auto verdict = wire::parse_marker(marker);
  const ProducerId id = marker.producer().id;
  const Offset offset = marker.base_offset();
  producer.last_marker = offset;
  if (verdict) producer.coordinator_epoch = verdict->coordinator_epoch;

  const Offset first = std::exchange(producer.transaction_start, Offset());
  if (!first.valid()) return std::nullopt;
  open_.erase(std::ranges::lower_bound(open_, first));
  while (!ended_.empty() && ended_.back().first >= first) ended_.pop_back();
  ended_.push_back({id, first, offset});
  if (verdict && verdict->committed) return std::nullopt;
  return AbortedTransaction{id, first, offset, open_.empty() ? offset + 1 : open_.front()};
}

}  // namespace faultline::log
