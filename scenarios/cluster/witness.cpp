#include "scenarios/cluster/witness.hpp"

namespace faultline::scenario {

void Witness::observe(const Event& event) {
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

Offset Witness::log_start(BrokerId broker, const TopicPartition& partition) const {
  const auto found = log_starts_.find({broker, partition});
  return found == log_starts_.end() ? Offset(0) : found->second;
}

}  // namespace faultline::scenario
