#include "scenarios/cluster/witness.hpp"

#include "core/controller/znodes.hpp"

namespace faultline::scenario {

void Witness::observe(const Event& event) {
  if (has_guests_) follow_guests(event);
  state_.observe(event);
  event.match(
      [&](const event::Appended& batch) {
        if (batch.as_leader) records_appended_ += batch.end - batch.first;
      },
      [&](const event::LogOpened& log) { log_starts_[{log.broker, log.partition}] = log.start; },
      [&](const event::LogStartMoved& log) {
        log_starts_[{log.broker, log.partition}] = log.start;
      },
      [&](const event::ZooKeeperLeaderElected& elected) {
        if (elected.epoch < zookeeper_epoch_) return;
        zookeeper_leader_ = elected.server;
        zookeeper_epoch_ = elected.epoch;
      });
  next_.observe(event);
}

/// They create topics and partitions, and can use the name of a deleted topic again.
void Witness::follow_guests(const Event& event) {
  event.match(
      [&](const event::PartitionChanged& change) {
        const auto& [topic, number] = change.partition;
        if (catalog_.admit({.name = topic, .partitions = number + 1})) state_.grow();
      },
      [&](const event::ZooKeeperNodeDeleted& node) {
        const std::string_view name = node.path.substr(node.path.rfind('/') + 1);
        const auto topic = catalog_.find_topic(name);
        if (!topic || node.path != controller::znode::topic(name)) return;
        for (const PartitionIndex partition : catalog_.partitions_of(*topic))
          state_.forget(partition);
      });
}

Offset Witness::log_start(BrokerId broker, const TopicPartition& partition) const {
  const auto found = log_starts_.find({broker, partition});
  return found == log_starts_.end() ? Offset(0) : found->second;
}

}  // namespace faultline::scenario
