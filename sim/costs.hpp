#pragma once

#include "core/runtime/runtime.hpp"

/// The CPU time that things take: round figures for one core of a current server.
namespace faultline::sim {

/// A system call that moves `bytes` through a socket or the page cache.
constexpr Duration system_call_cost(std::uint64_t bytes = 0) { return 2us + Duration(bytes / 4); }

constexpr Duration work_cost(Work work, std::uint64_t units) {
  const auto count = static_cast<std::int64_t>(units);
  switch (work) {
    case Work::request: return count * 5us;
    case Work::partition: return count * 1us;
    case Work::record: return count * 100ns;
    case Work::checksum_byte: return Duration(count / 20);
    case Work::compress_byte: return count * 4ns;
    case Work::decompress_byte: return count * 1ns;
  }
  return {};
}

}  // namespace faultline::sim
