#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/settings/broker_settings.hpp"
#include "core/settings/consumer_settings.hpp"
#include "core/settings/producer_settings.hpp"
#include "core/settings/topic_settings.hpp"
#include "core/settings/zookeeper_settings.hpp"
#include "scenarios/model/check_name.hpp"
#include "scenarios/model/fault.hpp"
#include "scenarios/model/host_profile.hpp"
#include "scenarios/model/operation.hpp"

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
  /// From one rack to another or to itself, in place of the two latencies above.
  std::map<std::pair<std::string, std::string>, Duration> rack_latencies;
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
  /// These two come from `cluster.profile`. Without a `host`, each node has a machine to itself.
  CpuSpec cpu;
  std::optional<SharedHost> host;
  /// Those that operations add. They take the next ids.
  std::int32_t added_brokers = 0;

  std::int32_t all_brokers() const { return brokers + added_brokers; }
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
  /// An operation creates it, so it does not exist at time 0.
  bool late = false;
  /// By operations.
  std::int32_t added_partitions = 0;
  /// The record header by which guests name their records. Empty if there is none.
  std::string id_header;

  std::int32_t all_partitions() const { return partitions + added_partitions; }
};

/// From its start a producer is active and idle by turns.
struct Spells {
  Duration active = forever;
  Duration idle{};

  /// How much of the first `time` is active.
  Duration active_within(Duration time) const;
};

/// Values of `least` to `most` bytes, each size as likely as the next.
struct SizeBand {
  std::int32_t least = 0;
  std::int32_t most = 0;
  /// The share of records that are in this band or an earlier one. It is 1 in the last.
  double share_so_far = 1;
};

/// A rate moves in a straight line from one of these to the next.
struct RatePoint {
  Duration at{};
  double records_per_s = 0;
};

/// How records are spaced at a given rate.
enum class Arrivals : std::uint8_t { even, poisson };

struct ValueShape {
  std::size_t size = 0;
  /// The share of the value, from 0 to 1, that a compressor can remove.
  double compressibility = 0;
  /// The share of records that have no value.
  double tombstones = 0;
  /// In place of `size`, unless it is empty.
  std::span<const SizeBand> sizes;
};

struct ProducerSpec {
  std::string name;
  std::string topic;
  /// Instances, named NAME-1 and up.
  std::int32_t count = 1;
  /// What each instance offers, whatever the cluster does. None is as fast as it is let.
  std::optional<double> records_per_s = 100;
  /// Empty unless the rate varies, and then `records_per_s` is its peak. The first point is at
  /// time 0, two at one time make a step, and the last holds from then on.
  std::vector<RatePoint> rates;
  Arrivals arrivals = Arrivals::even;
  /// Bytes in a record's value.
  std::int32_t size = 100;
  /// Empty unless sizes vary, and then `size` is the largest.
  std::vector<SizeBand> sizes;
  /// How many distinct keys there are. With 0, records have none.
  std::int32_t keys = 0;
  /// Zipf's exponent: key number N is drawn in proportion to 1 / (N + 1)^key_skew.
  double key_skew = 0;
  /// See ValueShape.
  double compressibility = 0.5;
  double tombstones = 0;
  Duration start{};
  /// It stops at the scenario's `duration` at the latest.
  Duration stop = forever;
  Spells spells;
  /// Each instance is closed and replaced this often.
  std::optional<Duration> restart_every;
  /// Empty spreads the instances over the cluster's racks.
  std::string rack;
  ProducerSettings settings;
  /// How long a transaction stays open after its first record.
  Duration commit_every = 100ms;
  /// The share of transactions that it aborts on purpose.
  double aborts = 0;

  bool transactional() const { return !settings.transactional_id.empty(); }
  std::string transactional_id(std::int32_t instance) const {
    return fmt::format("{}-{}", settings.transactional_id, instance);
  }
  ValueShape value_shape() const {
    return {static_cast<std::size_t>(size), compressibility, tombstones, sizes};
  }
};

/// A consumer group, or with an `output` a pipeline.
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
  /// What a pipeline writes for each record that it reads. It is exactly-once if this is
  /// transactional, and `commit_every` is the least time from one poll to the next.
  std::optional<ProducerSpec> output;

  bool reads(std::string_view topic) const;
  bool reads_committed() const {
    return settings.isolation_level == IsolationLevel::read_committed;
  }
  /// The target that names one of its members.
  Target member() const { return {output ? TargetKind::pipeline : TargetKind::consumer, name}; }
};

/// An application of the user's own. Its code is in the program that links the library.
struct ProcessSpec {
  std::string name;
  /// Instances, named NAME-1 and up.
  std::int32_t count = 1;
  /// Empty spreads the instances over the cluster's racks.
  std::string rack;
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
  /// These three are in order of name, but late topics follow the others, and pipelines the groups.
  std::vector<TopicSpec> topics;
  std::vector<ProducerSpec> producers;
  std::vector<GroupSpec> groups;
  /// These two are in order of name, and need RunOptions::user_code.
  std::vector<ProcessSpec> processes;
  std::vector<std::string> checks;
  /// The mean gap between the actions of the scenario's `admin`, if it has one.
  std::optional<Duration> admin_every;
  /// These two are in order of time.
  std::vector<Operation> operations;
  std::vector<Fault> faults;
  std::optional<Chaos> chaos;
  Expect expect;
  /// Clients outside the simulation can connect.
  bool served = false;

  /// Null if there is none of that name.
  const TopicSpec* find_topic(std::string_view topic) const;
  const ProducerSpec* find_producer(std::string_view producer) const;
  const GroupSpec* find_group(std::string_view group) const;
  const ProcessSpec* find_process(std::string_view process) const;
  /// A producer, or a pipeline's output.
  const ProducerSpec* find_writer(std::string_view writer) const;
  std::vector<const ProducerSpec*> writers() const;

  bool has_transactions() const;
  /// Whether there are clients besides the workload, which are known only by what they send.
  bool has_guests() const { return served || !processes.empty(); }
  bool needs_user_code() const { return !processes.empty() || !checks.empty(); }
  std::int32_t clients() const;
};

}  // namespace faultline::scenario
