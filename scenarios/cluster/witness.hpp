#pragma once

#include <map>
#include <utility>

#include "core/runtime/events.hpp"
#include "scenarios/checks/cluster_state.hpp"

namespace faultline::scenario {

/// Passes the core's events on to the judge, and keeps what the runner itself needs of them.
class Witness final : public Observer {
 public:
  Witness(const Scenario& scenario, Observer& next)
      : next_(next),
        has_guests_(scenario.has_guests()),
        catalog_(scenario),
        state_(scenario.cluster, catalog_) {}
  Witness(const Witness&) = delete;

  void observe(const Event& event) override;

  const Catalog& catalog() const { return catalog_; }
  const ClusterState& state() const { return state_; }
  /// The id of the latest, or 0 before the first.
  std::int32_t zookeeper_leader() const { return zookeeper_leader_; }
  Offset log_start(BrokerId broker, const TopicPartition& partition) const;
  std::int64_t records_appended() const { return records_appended_; }

 private:
  void follow_guests(const Event& event);

  Observer& next_;
  bool has_guests_;
  Catalog catalog_;
  ClusterState state_;
  std::int32_t zookeeper_leader_ = 0;
  std::int64_t zookeeper_epoch_ = -1;
  std::map<std::pair<BrokerId, TopicPartition>, Offset> log_starts_;
  std::int64_t records_appended_ = 0;
};

}  // namespace faultline::scenario
