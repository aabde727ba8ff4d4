#pragma once

#include "sim/profiles.hpp"

namespace faultline::scenario {

/// What CPU time each sort of node spends. A client's includes making or verifying its records.
struct CpuSpec {
  sim::Prices server = sim::round_prices;
  sim::Prices producer = sim::round_prices;
  /// Pipelines' workers too.
  sim::Prices consumer = sim::round_prices;
  /// These come from a profile.
  bool measured = false;
};

using SharedHost = sim::SharedHost;

}  // namespace faultline::scenario
