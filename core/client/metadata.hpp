#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/runtime/network.hpp"
#include "core/wire/messages/metadata.hpp"

namespace faultline::client {

struct Leader {
  /// None while the partition is offline, or its leader in `epoch` is not known yet.
  BrokerId id;
  /// The highest that the client has heard of.
  LeaderEpoch epoch;

  bool operator==(const Leader&) const = default;
};

struct TopicView {
  Uuid id{};
  /// What the latest answer said of the topic as a whole.
  wire::ErrorCode error = wire::ErrorCode::none;
  /// By partition. Empty until a broker has described the topic.
  std::vector<Leader> leaders;

  bool has(std::int32_t partition) const {
    return partition >= 0 && partition < std::ssize(leaders);
  }
  bool operator==(const TopicView&) const = default;
};

/// What a client knows of the cluster, merged from the answers of brokers that may lag: while a
/// topic keeps its id, its leader epochs and its partition count never fall.
class Metadata {
 public:
  /// Adds a topic to those that the client asks about. The reference stays valid and current.
  const TopicView& track(const std::string& topic);
  const std::map<std::string, TopicView, std::less<>>& topics() const { return topics_; }
  /// Null for a topic that is not tracked.
  const TopicView* topic(std::string_view name) const;
  /// A valid id is one that endpoint() knows.
  Leader leader(const TopicPartition& partition) const;

  /// The live brokers and the controller, according to the latest answer.
  const std::vector<BrokerId>& brokers() const { return live_; }
  BrokerId controller() const { return controller_; }
  /// Null for a broker that no answer has named.
  const Endpoint* endpoint(BrokerId broker) const;

  /// Whether a tracked topic is undescribed, or a partition of one has no leader.
  bool incomplete() const;

  /// Each returns whether anything changed.
  bool apply(const wire::MetadataResponse& response);
  bool observe_epoch(const TopicPartition& partition, LeaderEpoch epoch);

 private:
  bool apply_brokers(const std::vector<wire::MetadataResponse::Broker>& brokers);
  bool apply_topic(const wire::MetadataResponse::Topic& described);

  std::map<std::string, TopicView, std::less<>> topics_;
  std::map<BrokerId, Endpoint> endpoints_;
  std::vector<BrokerId> live_;
  BrokerId controller_;
};

/// None if the port is not one.
std::optional<Endpoint> to_endpoint(const std::string& host, std::int32_t port);

}  // namespace faultline::client
