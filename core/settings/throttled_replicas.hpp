#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/runtime/ids.hpp"

namespace faultline {

/// The value of leader.replication.throttled.replicas and of its twin for followers: "*", or a list
/// of PARTITION:BROKER.
struct ThrottledReplicas {
  bool all = false;
  std::vector<std::pair<std::int32_t, BrokerId>> listed;

  bool contains(std::int32_t partition, BrokerId broker) const {
    return all || std::ranges::count(listed, std::pair(partition, broker)) > 0;
  }
  friend bool operator==(const ThrottledReplicas&, const ThrottledReplicas&) = default;
};

}  // namespace faultline
