#pragma once

#include <algorithm>
#include <optional>

#include "chaos/generator/draw.hpp"
#include "scenarios/model/fault.hpp"

namespace faultline::chaos {

/// The part of the system that a seed spends its faults on.
enum class Focus : std::uint8_t {
  replication,
  zookeeper,
  groups,
  transactions,
  operations,
  everything
};

/// A situation that replicated systems are known to find hard.
enum class Plot : std::uint8_t {
  bad_homecoming,   ///< a follower returns, and its leader goes just as it rejoins
  quick_elections,  ///< leaders change faster than a follower can keep up with
  late_controller,  ///< the cluster moves on while its controller is slow to hear of it
  blackout,         ///< the power fails, mostly everywhere at once
  shifting_quorum,  ///< ZooKeeper's majority is made of other servers each time
  sleeping_member,  ///< a consumer wakes long after its group has gone on without it
  late_write,       ///< a transaction's records arrive after it has been given up
  lost_decision,    ///< a coordinator goes between its decision and the markers
  risen_writer,     ///< a writer wakes while its successor is taking over
  hasty_handover,   ///< a pipeline's partitions change hands before the markers are in
};

/// What a seed has besides producers, groups and topics that only grow.
struct Features {
  bool transactional_producers = false;
  bool pipeline = false;
  bool compaction = false;
  bool operations = false;
  bool nearest_follower = false;
};

/// What one seed may draw its faults from. With every kind in every seed, the blunt ones would
/// always upset the cluster before a delicate sequence could play out.
struct Palette {
  /// The weights of brokers, ZooKeeper servers and clients as targets.
  int brokers = 0;
  int zookeepers = 0;
  int clients = 0;
  /// Neither is empty.
  draw::Odds<scenario::FaultKind> kinds;
  draw::Odds<scenario::MomentKind> moments;

  std::optional<Plot> plot;
  Features features;

  bool has(scenario::FaultKind kind) const {
    return std::ranges::any_of(kinds, [kind](const auto& odds) { return odds.second == kind; });
  }
};

Palette draw_palette(Focus focus);

}  // namespace faultline::chaos
