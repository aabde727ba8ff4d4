#pragma once

#include <algorithm>

#include "chaos/generator/draw.hpp"
#include "scenarios/model/fault.hpp"

namespace faultline::chaos {

/// The part of the system that a seed spends its faults on.
enum class Focus : std::uint8_t { replication, zookeeper, groups, everything };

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

  bool has(scenario::FaultKind kind) const {
    return std::ranges::any_of(kinds, [kind](const auto& odds) { return odds.second == kind; });
  }
};

Palette draw_palette(Focus focus);

}  // namespace faultline::chaos
