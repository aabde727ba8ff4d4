#pragma once

#include <cstdint>

#include "core/runtime/time.hpp"

// The most that a scenario may ask for. docs/scenarios.md states these.

namespace faultline::scenario::limits {

inline constexpr std::size_t file_bytes = 8 << 20;
inline constexpr std::size_t nesting = 32;
inline constexpr std::size_t json_values = 1'000'000;
inline constexpr std::size_t name_bytes = 249;
/// In one `config` or `config_file`.
inline constexpr std::size_t settings = 1'000;

inline constexpr std::int32_t brokers = 1'000;
/// Producer instances, group members and pipelines' workers together.
inline constexpr std::int32_t clients = 10'000;
inline constexpr std::int32_t pipelines = 100;
inline constexpr std::int32_t partitions = 200'000;
inline constexpr std::int32_t replicas = 1'000'000;
inline constexpr std::int64_t records = 200'000'000;
inline constexpr std::int32_t record_bytes = 100 << 20;
/// Those listed, and those that `chaos` is expected to draw.
inline constexpr std::int64_t faults = 100'000;
inline constexpr std::int64_t operations = 1'000;
/// For what a client does again and again.
inline constexpr Duration shortest_interval = 10ms;
/// How long a cluster is served if nothing says when to stop.
inline constexpr Duration serving = std::chrono::days(1);
/// For any one duration.
inline constexpr Duration time = std::chrono::days(30);

}  // namespace faultline::scenario::limits
