#pragma once

#include <cstddef>

/// How much a timeline holds. Together these keep a page under 3 MiB, whatever the run.
/// docs/pages.md states them.
namespace faultline::scenario::room {

inline constexpr std::size_t intervals = 4096;
inline constexpr std::size_t latency_counts = 40'000;
inline constexpr std::size_t lagging_groups = 6;
inline constexpr std::size_t client_lanes = 200;
inline constexpr std::size_t group_lanes = 50;
inline constexpr std::size_t replica_counts = 12'000;
inline constexpr std::size_t losses = 20;
inline constexpr std::size_t events = 2000;

// These are estimates of what the parts take as JSON.
inline constexpr std::size_t span_bytes = 450'000;
inline constexpr std::size_t partition_bytes = 300'000;
inline constexpr std::size_t event_bytes = 250'000;

/// Appends that are remembered during the run, of those that replicas hold and again of those that
/// they have dropped.
inline constexpr std::size_t appends = 1'000'000;

}  // namespace faultline::scenario::room
