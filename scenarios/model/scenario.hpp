#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/settings/broker_settings.hpp"
#include "core/settings/consumer_settings.hpp"
#include "core/settings/producer_settings.hpp"
#include "core/settings/topic_settings.hpp"
#include "core/settings/zookeeper_settings.hpp"
#include "scenarios/model/check_name.hpp"
#include "scenarios/model/fault.hpp"

// A scenario as data. In one that the loader returns, defaults are filled in, settings are
// resolved, and every name refers to something declared. Times count from time 0.

namespace faultline::scenario {

/// Every server's disk. The defaults are the "ssd" preset.
struct DiskSpec {
  Duration sync_latency = 1ms;
  Duration seek_latency = 100us;
  std::int64_t bytes_per_s = 500'000'000;
  std::int64_t capacity_bytes = 1'000'000'000'000;
};

struct NetworkSpec {
  /// One way, within a rack.
  Duration latency = 250us;
  /// The most that is added to a delivery's latency at random.
  Duration jitter = 50us;
  /// One way, in place of `latency`, between nodes in two racks.
  Duration cross_rack_latency = 250us;
  /// For each machine, in each direction.
  std::int64_t bytes_per_s = 1'250'000'000;
};

struct ClusterSpec {
  /// Their ids are 1 to `brokers`.
  std::int32_t brokers = 3;
  std::int32_t zookeepers = 3;
  /// Nodes of each sort are spread over these round-robin. May be empty.
  std::vector<std::string> racks;
  /// For every broker, and every ZooKeeper server, but for who and where it is.
  /// `cluster.behaves_like` is `broker.behaves_like`.
  BrokerSettings broker;
  ZooKeeperSettings zookeeper;
  DiskSpec disk;
  NetworkSpec network;
};

struct TopicSpec {
  std::string name;
  std::int32_t partitions = 1;
  std::int16_t replication_factor = 1;
  /// Each partition's replicas, the preferred leader first. Empty leaves it to the controller.
  std::vector<std::vector<BrokerId>> assignment;
  /// The topic's own settings, as CreateTopics carries them.
  Properties config;
  /// What is in force: `config` over the brokers' defaults.
  TopicSettings settings;
};

/// From its start a producer is active and idle by turns.
struct Spells {
  Duration active = forever;
  Duration idle{};

  /// How much of the first `time` is active.
  Duration active_within(Duration time) const;
};

struct ProducerSpec {
  std::string name;
  std::string topic;
  /// Instances, named NAME-1 and up.
  std::int32_t count = 1;
  /// What each instance offers, whatever the cluster does. None is as fast as it is let.
  std::optional<double> records_per_s = 100;
  /// Bytes in a record's value.
  std::int32_t size = 100;
  /// How many distinct keys there are. With 0, records have none.
  std::int32_t keys = 0;
  /// The share of a value that compresses away, from 0 to 1.
  double compressibility = 0.5;
  Duration start{};
  /// It stops at the scenario's `duration` at the latest.
  Duration stop = forever;
  Spells spells;
  /// Each instance is closed and replaced this often.
  std::optional<Duration> restart_every;
  /// Empty spreads the instances over the cluster's racks.
  std::string rack;
  ProducerSettings settings;
};

struct GroupSpec {
  /// Also the group's id.
  std::string name;
  std::vector<std::string> topics;
  /// Members, named NAME-1 and up.
  std::int32_t consumers = 1;
  /// What the application spends on each record.
  Duration process_time{};
  Duration start{};
  /// Each member is closed and replaced this often. They take turns.
  std::optional<Duration> restart_every;
  /// The first member asks for the latest offsets of the topics this often.
  std::optional<Duration> check_lag_every;
  /// Empty spreads the members over the cluster's racks.
  std::string rack;
  /// A `group_instance_id` here makes the members static: member N takes "ID-N".
  ConsumerSettings settings;
};

/// Faults drawn from the seed.
struct Chaos {
  /// Never empty, and each kind can hit one of the `targets`.
  std::vector<FaultKind> kinds;
  /// What to draw from. By default: brokers, zookeepers, and each producer and group.
  std::vector<Target> targets;
  /// The mean gap between faults.
  Duration every = 15s;
  /// Brokers under a fault at once, and as many ZooKeeper servers.
  std::int32_t max_down = 1;
  /// The chance that an aimed fault follows a fault. None leaves it to the command.
  std::optional<double> aimed;
};

struct Expect {
  std::optional<double> min_records_per_s;
  std::optional<std::int64_t> max_lag_records;
  std::optional<Duration> max_ack_p99;
  std::optional<Duration> max_end_to_end_p99;
  std::optional<Duration> max_unavailable;
  std::optional<std::int64_t> max_failed;
  /// Checks that may fail.
  std::vector<CheckName> allow;
  /// Checks that must fail.
  std::vector<CheckName> violates;
};

/// The names of the topics and the group that belong to a scenario's `admin` start with this.
inline constexpr std::string_view admin_prefix = "faultline-admin";

struct Scenario {
  /// Defaults to the file's name, without its extension.
  std::string name;
  std::string description;
  /// What `faultline run` takes to load it again: a path or a built-in name, and each KEY=VALUE
  /// that was given to --set.
  std::string source;
  std::vector<std::string> overrides;

  std::uint64_t seed = 1;
  /// When faults heal and producers stop.
  Duration duration = 1min;
  /// How much longer the run may take to drain.
  Duration settle = 10min;

  ClusterSpec cluster;
  /// These three are in order of name.
  std::vector<TopicSpec> topics;
  std::vector<ProducerSpec> producers;
  std::vector<GroupSpec> groups;
  /// The mean gap between the actions of the scenario's `admin`, if it has one.
  std::optional<Duration> admin_every;
  /// In order of time.
  std::vector<Fault> faults;
  std::optional<Chaos> chaos;
  Expect expect;

  /// Null if there is none of that name.
  const TopicSpec* find_topic(std::string_view topic) const;
  const ProducerSpec* find_producer(std::string_view producer) const;
  const GroupSpec* find_group(std::string_view group) const;
};

}  // namespace faultline::scenario
