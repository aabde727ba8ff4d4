#include "core/group/offset_table.hpp"

#include <algorithm>

#include "core/group/group.hpp"

namespace faultline::group {

void OffsetTable::begin_commit(const TopicPartition& partition, ProducerId producer) {
  Slot& slot = slots_[partition];
  ++slot.commits_in_flight;
  if (producer.valid()) ++slot.of_those_in_transactions;
}

void OffsetTable::end_commit(const TopicPartition& partition, ProducerId producer,
                             std::optional<CommittedOffset> value) {
  Slot& slot = slots_.at(partition);
  --slot.commits_in_flight;
  if (producer.valid()) --slot.of_those_in_transactions;
  if (!value) return;
  producer.valid() ? stage(partition, producer, std::move(*value))
                   : apply(partition, std::move(value));
}

void OffsetTable::apply(const TopicPartition& partition, std::optional<CommittedOffset> value) {
  Slot& slot = slots_[partition];
  slot.value = std::move(value);
  for (Staged& earlier : slot.staged) earlier.value.reset();
  if (slot.value) return;
  slot.staged.clear();
  if (slot.commits_in_flight == 0) slots_.erase(partition);
}

void OffsetTable::stage(const TopicPartition& partition, ProducerId producer,
                        CommittedOffset value) {
  auto& staged = slots_[partition].staged;
  std::erase_if(staged, [&](const Staged& earlier) { return earlier.producer == producer; });
  staged.push_back({producer, std::move(value)});
  staged_by_[producer].insert(partition);
}

void OffsetTable::end_transaction(ProducerId producer, bool committed) {
  const auto partitions = staged_by_.extract(producer);
  if (!partitions) return;
  for (const TopicPartition& partition : partitions.mapped()) {
    const auto found = slots_.find(partition);
    if (found == slots_.end()) continue;
    Slot& slot = found->second;
    const auto ended = std::ranges::find(slot.staged, producer, &Staged::producer);
    if (ended == slot.staged.end()) continue;
    if (committed && ended->value) {
      slot.value = std::move(ended->value);
      for (auto earlier = slot.staged.begin(); earlier != ended; ++earlier) earlier->value.reset();
    }
    slot.staged.erase(ended);
  }
}

bool OffsetTable::undecided(const TopicPartition& partition) const {
  const auto found = slots_.find(partition);
  return found != slots_.end() &&
         (!found->second.staged.empty() || found->second.of_those_in_transactions > 0);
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
    if (slot.commits_in_flight > 0 || !slot.staged.empty()) continue;
    if (in_use->contains(partition.topic)) continue;
    if (!slot.value || due(*slot.value)) going.push_back(partition);
  }
  return going;
}

}  // namespace faultline::group
