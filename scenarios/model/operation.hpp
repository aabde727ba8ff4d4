#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/settings/topic_settings.hpp"

namespace faultline::scenario {

enum class OperationKind : std::uint8_t {
  create_topic,
  delete_topic,
  add_partitions,
  set_config,
  delete_records,
  reassign,
  elect_leaders,
  add_broker,
  retire_broker,
  rolling_restart,
  reset_offsets,
};

/// As a scenario file spells it: "add-broker".
std::string_view name(OperationKind kind);

/// The replicas that partitions are to have, the preferred leader first.
using Moves = std::map<TopicPartition, std::vector<BrokerId>>;

/// A change that an operator makes to the running cluster.
struct Operation {
  /// The earliest that it begins, since time 0.
  Duration at{};
  OperationKind kind = OperationKind::rolling_restart;
  /// Empty if it is not about one topic.
  std::string topic;
  /// The partitions that it acts on, of those that exist by then.
  std::vector<TopicPartition> partitions;

  /// add-partitions: how many there are to be in all.
  std::int32_t partition_count = 0;
  /// set-config: the new values, and all that is in force with them.
  Properties config;
  TopicSettings settings;
  /// reassign
  Moves moves;
  std::optional<Duration> cancel_after;
  /// reassign, retire-broker: in bytes a second for each broker.
  std::optional<std::int64_t> throttle;
  /// elect-leaders
  bool unclean = false;
  /// add-broker, retire-broker
  BrokerId broker;
  /// rolling-restart: how long each broker stays down.
  Duration downtime{};
  /// reset-offsets
  std::string group;
  bool to_latest = false;
};

/// "reassign of orders", "retire-broker of broker-2".
std::string to_string(const Operation& operation);

}  // namespace faultline::scenario
