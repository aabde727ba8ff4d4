#include "core/client/consumer/consumer.hpp"

#include "core/client/consumer/fetcher.hpp"
#include "core/client/consumer/positioner.hpp"
#include "core/client/consumer/rebalancer.hpp"
#include "core/runtime/assert.hpp"

namespace faultline::client {

struct Consumer::Parts {
  Parts(Runtime& runtime, ConsumerSettings settings, ConsumerListener& listener, Consumer& whole)
      : context(runtime, std::move(settings), listener, [&whole] { whole.advance(); }) {}

  bool require(const TopicPartition& name, AssignedPartition::Need end) {
    AssignedPartition* partition = partitions.find(name);
    if (partition != nullptr) partitions.require(*partition, end, PositionCause::seek);
    return partition != nullptr;
  }

  ConsumerContext context;
  AssignedPartitions partitions{context};
  CoordinatorLink coordinator{
      context.runtime, context.settings, context.cluster, {context.settings.group_id}, [this] {
        context.wake();
      }};
  Membership membership{context, coordinator};
  Committer committer{context, partitions, coordinator, membership};
  Rebalancer rebalancer{context, partitions, membership, committer};
  Positioner positioner{context, partitions, coordinator};
  Fetcher fetcher{context, partitions};
};

Consumer::Consumer(Runtime& runtime, ConsumerSettings settings, ConsumerListener& listener)
    : parts_(std::make_unique<Parts>(runtime, std::move(settings), listener, *this)) {}

Consumer::~Consumer() = default;

void Consumer::subscribe(std::vector<std::string> topics) {
  FAULTLINE_ASSERT(!parts_->context.settings.group_id.empty(), "subscribe() needs a group.id");
  FAULTLINE_ASSERT(parts_->rebalancer.subscribed() || parts_->partitions.all().empty(),
                   "subscribe() after assign()");
  parts_->rebalancer.subscribe(
      {std::make_move_iterator(topics.begin()), std::make_move_iterator(topics.end())});
}

void Consumer::assign(const std::vector<TopicPartition>& partitions) {
  FAULTLINE_ASSERT(!parts_->rebalancer.subscribed(), "assign() after subscribe()");
  parts_->committer.auto_commit_before_release();
  parts_->partitions.replace(partitions);
}

Handle Consumer::poll(Duration timeout, Callback<PollResult> done) {
  FAULTLINE_ASSERT(!poll_.pending(), "two polls at once");
  FAULTLINE_ASSERT(!close_deadline_, "poll() after close()");
  poll_ = std::move(done);
  poll_deadline_ = parts_->context.now() + timeout;
  parts_->context.wake();
  return poll_.handle();
}

std::vector<TopicPartition> Consumer::assignment() const { return parts_->partitions.names(); }

Generation Consumer::generation() const { return parts_->membership.identity().generation; }

GroupMetadata Consumer::group_metadata() const {
  return {parts_->context.settings.group_id, parts_->rebalancer.owner()};
}

std::vector<PartitionPosition> Consumer::positions() const {
  return parts_->partitions.positions();
}

std::optional<Position> Consumer::position(const TopicPartition& partition) const {
  const AssignedPartition* assigned = parts_->partitions.find(partition);
  if (assigned == nullptr || !assigned->has_position()) return std::nullopt;
  return assigned->position;
}

bool Consumer::seek(const TopicPartition& partition, Position position) {
  AssignedPartition* assigned = parts_->partitions.find(partition);
  if (assigned != nullptr) parts_->partitions.seek(*assigned, position);
  return assigned != nullptr;
}

bool Consumer::seek_to_beginning(const TopicPartition& partition) {
  return parts_->require(partition, AssignedPartition::Need::earliest_offset);
}

bool Consumer::seek_to_end(const TopicPartition& partition) {
  return parts_->require(partition, AssignedPartition::Need::latest_offset);
}

Handle Consumer::commit(std::vector<PartitionPosition> offsets, Callback<wire::ErrorCode> done) {
  Handle handle = done.handle();
  parts_->committer.commit(std::move(offsets), std::move(done));
  return handle;
}

Handle Consumer::commit(Callback<wire::ErrorCode> done) {
  return commit(parts_->partitions.positions(), std::move(done));
}

Handle Consumer::close(Duration timeout, Callback<> done) {
  FAULTLINE_ASSERT(!close_deadline_, "close() twice");
  poll_ = {};
  closed_ = std::move(done);
  close_deadline_ = parts_->context.now() + timeout;
  parts_->rebalancer.give_up();
  parts_->partitions.replace({});
  parts_->context.wake();
  return closed_.handle();
}

void Consumer::advance() {
  if (close_deadline_) return advance_close();
  Parts& parts = *parts_;
  if (parts.context.take_cluster_news()) {
    parts.partitions.follow_leaders();
    parts.rebalancer.on_cluster_news();
  }
  parts.membership.advance(poll_.pending());
  parts.rebalancer.advance(poll_.pending());
  parts.committer.advance(poll_.pending());
  parts.positioner.advance(parts.membership.rebalancing());
  // Collecting frees the buffers, so the next fetches leave before the application gets busy.
  std::optional<PollResult> result = poll_result();
  parts.fetcher.advance();
  if (result) poll_(std::move(*result));
}

std::optional<Consumer::PollResult> Consumer::poll_result() {
  if (!poll_.pending()) return std::nullopt;
  if (auto error = parts_->context.take_error()) return PollResult(std::move(*error));
  const ConsumerRecords records = parts_->fetcher.collect();
  if (records.empty() && !parts_->context.due(poll_deadline_)) return std::nullopt;
  return PollResult(records);
}

void Consumer::advance_close() {
  Parts& parts = *parts_;
  // Heartbeats keep the member's place for as long as its last commits take.
  parts.membership.advance(true);
  parts.committer.advance(false);
  const bool committed = parts.committer.ended() == parts.committer.begun();
  if (committed) parts.membership.leave("the consumer is closing");
  const bool finished = committed && !parts.membership.leaving();
  if (closed_.pending() && (finished || parts.context.due(*close_deadline_))) {
    // After the answers to those commits, which are on their way.
    close_answer_ = parts.context.runtime.clock().soon(std::move(closed_));
  }
}

}  // namespace faultline::client
