#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/runtime/time.hpp"

namespace faultline::wire {
enum class ApiKey : std::int16_t;
enum class ErrorCode : std::int16_t;
}  // namespace faultline::wire

namespace faultline::scenario {

enum class FaultKind : std::uint8_t {
  kill,
  stop,
  power_loss,
  wipe,
  pause,
  expire_session,
  depose,
  clock_jump,
  network_partition,
  slow_network,
  packet_loss,
  reset_connections,
  slow_disk,
  disk_full,
  disk_error,
  corrupt,
  stall,
  zombie,
  perturb,
  drop_response,
  error_response,
};

/// As a scenario file spells it: "power-loss".
std::string_view name(FaultKind kind);

/// Whether a fault is over as soon as it has struck, whatever its `for`.
constexpr bool is_instant(FaultKind kind) {
  return kind == FaultKind::expire_session || kind == FaultKind::depose ||
         kind == FaultKind::reset_connections || kind == FaultKind::corrupt;
}

constexpr bool acts_on_replies(FaultKind kind) {
  return kind == FaultKind::drop_response || kind == FaultKind::error_response;
}

enum class TargetKind : std::uint8_t {
  broker,                   ///< broker-N: `number`, from 1, which is also its BrokerId
  zookeeper,                ///< zookeeper-N: `number`, from 1
  leader,                   ///< leader:TOPIC-N: `name` and `number`
  follower,                 ///< follower:TOPIC-N: one of the followers
  followers,                ///< followers:TOPIC-N
  controller,               ///< controller
  coordinator,              ///< coordinator:GROUP: `name`
  transaction_coordinator,  ///< transaction-coordinator:NAME: that of one instance
  zookeeper_leader,         ///< zookeeper-leader
  producer,                 ///< producer:NAME: one instance, chosen by the seed
  consumer,                 ///< consumer:GROUP: one member, chosen by the seed
  pipeline,                 ///< pipeline:NAME: one worker, chosen by the seed
  process,                  ///< process:NAME: one instance, chosen by the seed
  client,                   ///< client:ID: every client that goes by this client.id
  outside,                  ///< outside: every client that connects to a served cluster's ports
  rack,                     ///< rack:NAME: every node in it
  brokers,                  ///< brokers
  zookeepers,               ///< zookeepers
  clients,                  ///< clients: every client, outside ones too
  subject,                  ///< subject: the node that an aimed fault's moment is about
};

/// Whether it names clients and nothing else.
constexpr bool is_client(TargetKind kind) {
  return kind == TargetKind::producer || kind == TargetKind::consumer ||
         kind == TargetKind::pipeline || kind == TargetKind::process ||
         kind == TargetKind::client || kind == TargetKind::outside || kind == TargetKind::clients;
}

/// Names nodes, which are looked up when the fault fires.
struct Target {
  TargetKind kind = TargetKind::brokers;
  std::string name;
  std::int32_t number = 0;

  friend bool operator==(const Target&, const Target&) = default;
};

/// As a scenario file spells it: "leader:orders-0".
std::string to_string(const Target& target);

/// Whether `target` can name a node that `kind` has an effect on. Of the clients only processes
/// have a disk, only brokers have a ZooKeeper session, only consumers and workers stall, and only
/// clients are replaced. Outside clients are beyond all but the network and their replies.
bool can_hit(FaultKind kind, TargetKind target);

enum class MomentKind : std::uint8_t {
  leader_change,
  isr_proposal,
  isr_change,
  truncation,
  reassignment,
  compaction,
  controller_change,
  broker_registration,
  rebalance,
  transaction_decision,
  zookeeper_election,
  zookeeper_sync,
  disk_sync,
};

/// Whether a moment of this kind can be narrowed to one partition.
constexpr bool concerns_a_partition(MomentKind kind) { return kind <= MomentKind::compaction; }

/// Something that happens in a run, which a fault can wait for.
struct Moment {
  MomentKind kind = MomentKind::leader_change;
  std::optional<TopicPartition> partition;

  friend bool operator==(const Moment&, const Moment&) = default;
};

/// As a scenario file spells it: "rebalance", "leader-change:orders-0".
std::string to_string(const Moment& moment);

struct Fault {
  /// Since time 0, and before the scenario's `duration`. An aimed fault starts to wait then.
  Duration at{};
  FaultKind kind = FaultKind::kill;
  /// Never empty.
  std::vector<Target> targets;
  /// The fault heals after this long, or at the scenario's `duration` if that comes first. One that
  /// lasts `forever` never heals. The loader fills in the time to `duration` if `for` is left out.
  Duration lasts{};

  /// An aimed fault strikes `after` the first such moment, unless none comes `within` that long.
  std::optional<Moment> on;
  Duration after{};
  Duration within = forever;

  /// clock-jump: how far, in either direction.
  Duration by{};
  /// network-partition: whom the targets are cut off from. Empty means every other node.
  std::vector<Target> from;
  /// network-partition: only what the targets send is lost.
  bool one_way = false;
  /// slow-network, slow-disk: the added delay. perturb: the most that a delay adds.
  Duration latency{};
  /// packet-loss, perturb: in (0, 1].
  double probability = 0;
  /// perturb: one of perturbation_points().
  std::string point;
  /// drop-response, error-response: whose replies, and how many. None is all while it lasts.
  wire::ApiKey api{};
  std::optional<std::int32_t> count;
  /// error-response
  wire::ErrorCode error{};

  friend bool operator==(const Fault&, const Fault&) = default;
};

}  // namespace faultline::scenario
