#pragma once

#include <array>
#include <cstdint>

#include "core/runtime/time.hpp"

namespace faultline::sim {

/// What takes CPU time: the Work that the core declares, and then what the kernel does for it.
enum class Cost : std::uint8_t {
  request,
  partition,
  record,
  checksum_byte,
  compress_byte,
  decompress_byte,
  send,
  send_byte,
  receive,
  receive_byte,
  file_call,
  file_byte,
  sync,     ///< beyond its call
  wake_up,  ///< a loop gets a core that it has to share
};

inline constexpr std::size_t cost_count = static_cast<std::size_t>(Cost::wake_up) + 1;

/// A number for each Cost.
struct ByCost {
  std::array<std::int64_t, cost_count> values{};

  constexpr std::int64_t& operator[](Cost cost) { return values[static_cast<std::size_t>(cost)]; }
  constexpr std::int64_t operator[](Cost cost) const {
    return values[static_cast<std::size_t>(cost)];
  }
};

/// In picoseconds a unit.
using Prices = ByCost;

/// Round figures for one core of a current server.
inline constexpr Prices round_prices = [] {
  using enum Cost;
  constexpr std::int64_t ns = 1'000;
  Prices prices;
  prices[request] = 5'000 * ns;
  prices[partition] = 1'000 * ns;
  prices[record] = 100 * ns;
  prices[checksum_byte] = ns / 20;
  prices[compress_byte] = 4 * ns;
  prices[decompress_byte] = ns;
  prices[send] = prices[receive] = prices[file_call] = 2'000 * ns;
  prices[send_byte] = prices[receive_byte] = prices[file_byte] = ns / 4;
  return prices;
}();

}  // namespace faultline::sim
