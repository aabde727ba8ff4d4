#pragma once

#include <cstdint>
#include <string_view>

namespace faultline::scenario {

enum class CheckName : std::uint8_t {
  durability,
  ordering,
  duplicates,
  integrity,
  replicas,
  consumer_groups,
  coordination,
  transactions,
  liveness,
  assertion,
  throughput,
  latency,
  availability,
  application,
};

/// As scenario files and reports spell it: "consumer-groups".
std::string_view name(CheckName check);

}  // namespace faultline::scenario
