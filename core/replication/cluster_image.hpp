#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/settings/properties.hpp"
#include "core/wire/messages/update_cluster.hpp"

namespace faultline::replication {

/// The cluster as the controller last described it to this broker.
class ClusterImage {
 public:
  struct Topic {
    Uuid id{};
    Properties config;
    std::int32_t min_isr = 1;
    std::vector<wire::PartitionState> partitions;
  };
  using Topics = std::map<std::string, Topic, std::less<>>;

  /// This broker's settings from run time: its own, and the defaults for all brokers.
  struct BrokerConfig {
    Properties own;
    Properties shared;
  };

  enum class Fit {
    next,         ///< to be applied
    overtaken,    ///< from this controller, but what came after it is here already
    deposed,      ///< from an earlier controller
    lacks_basis,  ///< changes to something that this image does not have
  };

  Fit fit_of(const wire::UpdateClusterRequest& update) const;
  /// Only for Fit::next.
  void apply(const wire::UpdateClusterRequest& update);

  /// Whether a controller has been heard from.
  bool known() const { return controller_epoch_.valid(); }
  BrokerId controller() const { return controller_; }
  ControllerEpoch controller_epoch() const { return controller_epoch_; }
  wire::ClusterVersion version() const { return {controller_epoch_, revision_}; }
  const std::vector<wire::BrokerInfo>& brokers() const { return brokers_; }
  const Topics& topics() const { return topics_; }
  const BrokerConfig& broker_config() const { return broker_config_; }

  /// Each gives null if there is none.
  const wire::BrokerInfo* broker(BrokerId id) const;
  const Topic* topic(std::string_view name) const;
  const wire::PartitionState* partition(std::string_view topic, std::int32_t index) const;

 private:
  BrokerId controller_;
  ControllerEpoch controller_epoch_;
  std::int64_t revision_ = 0;
  std::vector<wire::BrokerInfo> brokers_;
  Topics topics_;
  BrokerConfig broker_config_;
};

}  // namespace faultline::replication
