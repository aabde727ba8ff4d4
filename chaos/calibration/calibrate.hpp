#pragma once

#include <functional>
#include <string>
#include <vector>

#include "chaos/hunt/workers.hpp"
#include "scenarios/model/document.hpp"

namespace faultline::chaos {

struct Calibration {
  /// For `cluster.profile`.
  scenario::JsonNode profile;
  /// How far the CPU time of the probes' simulated nodes is from that of the real ones: the mean of
  /// the relative errors.
  double misfit = 0;
  /// The steps during which other programs kept taking CPU time, which spoils the figures.
  std::vector<std::string> disturbed;
};

/// Measures this host. It times the disk, loopback and scheduler directly. Then it runs a few small
/// workloads on real nodes, and finds the prices at which the simulator's nodes take as much CPU.
/// `on_step` hears what is about to be measured.
Calibration calibrate(WorkerLimits limits, const std::function<void(std::string_view)>& on_step);

}  // namespace faultline::chaos
