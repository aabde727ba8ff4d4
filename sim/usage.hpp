#pragma once

#include <cstdint>

#include "sim/costs.hpp"

namespace faultline::sim {

/// What a machine has done since it was added.
struct Usage {
  /// How many units of each.
  ByCost work;
  /// How long these have been busy. A drive that machines share gives its whole time to each.
  Duration cpu{};
  Duration disk{};
  Duration sending{};
  Duration receiving{};
  /// To files.
  std::uint64_t bytes_appended = 0;
};

}  // namespace faultline::sim
