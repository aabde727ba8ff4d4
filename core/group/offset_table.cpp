#include "core/group/offset_table.hpp"

#include "core/group/group.hpp"

namespace faultline::group {

void OffsetTable::end_commit(const TopicPartition& partition,
                             std::optional<CommittedOffset> value) {
  Slot& slot = slots_.at(partition);
  --slot.commits_in_flight;
  if (value) slot.value = std::move(value);
}

void OffsetTable::apply(const TopicPartition& partition, std::optional<CommittedOffset> value) {
  Slot& slot = slots_[partition];
  slot.value = std::move(value);
  if (!slot.value && slot.commits_in_flight == 0) slots_.erase(partition);
}

const CommittedOffset* OffsetTable::find(const TopicPartition& partition) const {
  const auto found = slots_.find(partition);
  return found != slots_.end() && found->second.value ? &*found->second.value : nullptr;
}

std::vector<TopicPartition> OffsetTable::partitions() const {
  std::vector<TopicPartition> all;
  for (const auto& [partition, slot] : slots_) all.push_back(partition);
  return all;
}

std::vector<TopicPartition> OffsetTable::expired(const Group& group, WallTime state_time,
                                                 Duration retention, WallTime now) const {
  // A group with members keeps its offsets, but for topics that it is known to have dropped.
  std::optional<std::set<std::string>> in_use;
  if (group.state() == GroupState::empty) in_use.emplace();
  if (group.state() == GroupState::stable) in_use = group.subscribed_topics();
  if (!in_use) return {};

  const bool abandoned = group.state() == GroupState::empty && state_time != wire::no_timestamp;
  const WallTime cutoff = now - std::chrono::milliseconds(to_millis(retention));
  const auto due = [&](const CommittedOffset& offset) {
    if (offset.expire_time != wire::no_timestamp) return offset.expire_time <= now;
    return (abandoned ? state_time : offset.commit_time) <= cutoff;
  };
  std::vector<TopicPartition> going;
  for (const auto& [partition, slot] : slots_) {
    if (slot.commits_in_flight > 0 || in_use->contains(partition.topic)) continue;
    if (!slot.value || due(*slot.value)) going.push_back(partition);
  }
  return going;
}

}  // namespace faultline::group
