#include "core/client/consumer/assigned_partitions.hpp"

#include <algorithm>
#include <set>

namespace faultline::client {

using Need = AssignedPartition::Need;

std::vector<TopicPartition> AssignedPartitions::replace(const std::vector<TopicPartition>& names) {
  const std::set<TopicPartition> wanted(names.begin(), names.end());
  drop_if([&](const AssignedPartition& partition) { return !wanted.contains(partition.name); });
  std::vector<TopicPartition> added;
  for (const TopicPartition& name : wanted) {
    const auto [entry, is_new] = all_.try_emplace(name);
    if (!is_new) continue;
    entry->second.name = name;
    restart(entry->second);
    context_.cluster.track(name.topic);
    added.push_back(name);
  }
  follow_leaders();
  return added;
}

void AssignedPartitions::revoke(const TopicPartition& name) {
  AssignedPartition& partition = all_.at(name);
  partition.revoked = true;
  restart(partition);
}

void AssignedPartitions::drop_revoked() {
  drop_if([](const AssignedPartition& partition) { return partition.revoked; });
}

void AssignedPartitions::drop_if(const std::function<bool(const AssignedPartition&)>& condition) {
  std::erase_if(readable,
                [&](const AssignedPartition* partition) { return condition(*partition); });
  std::erase_if(all_, [&](const auto& entry) { return condition(entry.second); });
  sources_changed_ = true;
}

AssignedPartition* AssignedPartitions::find(const TopicPartition& name) {
  const auto found = all_.find(name);
  return found == all_.end() ? nullptr : &found->second;
}

AssignedPartition* AssignedPartitions::find(const std::string& topic, std::int32_t index,
                                            InquiryId inquiry) {
  AssignedPartition* partition = find({topic, index});
  return partition != nullptr && partition->inquiry == inquiry ? partition : nullptr;
}

std::vector<TopicPartition> AssignedPartitions::names() const {
  std::vector<TopicPartition> names;
  for (const auto& [name, partition] : all_) names.push_back(name);
  return names;
}

std::vector<PartitionPosition> AssignedPartitions::positions() const {
  std::vector<PartitionPosition> positions;
  for (const auto& [name, partition] : all_) {
    if (partition.has_position()) positions.push_back({name, partition.position});
  }
  return positions;
}

void AssignedPartitions::follow_leaders() {
  for (auto& [name, partition] : all_) {
    const Leader leader = context_.cluster.leader(name);
    // The metadata knows when a leader is missing, but not that a partition is.
    if (!leader.id.valid()) context_.cluster.refresh();
    const bool replica_is_gone =
        partition.read_replica.valid() && !context_.is_live(partition.read_replica);
    if (replica_is_gone) read_from(partition, {});
    if (leader == partition.leader) continue;
    sources_changed_ = true;
    partition.read_replica = {};
    partition.leader = leader;
    if (partition.need == Need::nothing) partition.need = Need::validation;
    if (partition.need != Need::committed_offset) restart(partition);
  }
}

void AssignedPartitions::read_from(AssignedPartition& partition, BrokerId replica) {
  if (std::exchange(partition.read_replica, replica) == replica) return;
  // What the last source may still say must not be taken for the word of the next.
  if (partition.need == Need::nothing) partition.inquiry = {};
  sources_changed_ = true;
}

const std::map<BrokerId, AssignedPartitions::Partitions>& AssignedPartitions::by_source() {
  if (!std::exchange(sources_changed_, false)) return by_source_;
  ++groupings_;
  by_source_.clear();
  for (auto& [name, partition] : all_) {
    if (!partition.leader.id.valid()) continue;
    const BrokerId replica = partition.read_replica;
    by_source_[replica.valid() ? replica : partition.leader.id].push_back(&partition);
  }
  return by_source_;
}

void AssignedPartitions::seek(AssignedPartition& partition, Position position) {
  partition.position = position;
  partition.need = Need::validation;
  restart(partition);
  if (position.epoch <= partition.leader.epoch) return;
  // The position has seen a later leader than the metadata has.
  context_.cluster.observe_epoch(partition.name, position.epoch);
  follow_leaders();
}

void AssignedPartitions::require(AssignedPartition& partition, Need need, PositionCause cause) {
  partition.need = need;
  partition.reset_cause = cause;
  restart(partition);
}

void AssignedPartitions::reset(AssignedPartition& partition, PositionCause cause) {
  switch (context_.settings.auto_offset_reset) {
    case AutoOffsetReset::earliest: return require(partition, Need::earliest_offset, cause);
    case AutoOffsetReset::latest: return require(partition, Need::latest_offset, cause);
    case AutoOffsetReset::none: break;
  }
  require(partition, Need::seek, cause);
  using Kind = ConsumerError::Kind;
  ConsumerError error{.kind = Kind::no_offset, .partition = partition.name};
  std::string problem = "has no committed offset";
  if (cause == PositionCause::out_of_range) {
    error.kind = Kind::offset_out_of_range;
    error.code = wire::ErrorCode::offset_out_of_range;
    problem = fmt::format("has no offset {}", partition.position.offset);
  } else if (cause == PositionCause::truncation) {
    error.kind = Kind::log_truncation;
    problem = fmt::format("was truncated below offset {}", partition.position.offset);
  }
  error.message = fmt::format("{} {}, and auto.offset.reset is none", partition.name, problem);
  context_.report(std::move(error));
}

void AssignedPartitions::restart(AssignedPartition& partition) {
  partition.inquiry = {};
  partition.fetched.reset();
  partition.not_before = Instant::min();
  unsettled = true;
  context_.wake();
}

void AssignedPartitions::set_back(AssignedPartition& partition, wire::ErrorCode error) {
  // Without jitter: of partitions that fail together, the first to return would fetch alone, and
  // the others would wait out its long poll.
  partition.not_before = context_.now() + std::max<Duration>(context_.settings.retry_backoff, 1ms);
  read_from(partition, {});
  if (wire::means_stale_metadata(error)) context_.cluster.refresh();
  if (wire::retriable(error)) return;
  context_.report({.kind = ConsumerError::Kind::fetch_refused,
                   .code = error,
                   .partition = partition.name,
                   .message = fmt::format("cannot read {}: {}", partition.name, error)});
}

void AssignedPartitions::set_back(InquiryId inquiry, wire::ErrorCode error) {
  for (auto& [name, partition] : all_) {
    if (partition.inquiry == inquiry) set_back(partition, error);
  }
}

}  // namespace faultline::client
