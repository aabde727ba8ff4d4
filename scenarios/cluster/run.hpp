#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>

#include "core/runtime/runtime.hpp"
#include "scenarios/checks/history_sink.hpp"
#include "scenarios/checks/result.hpp"
#include "scenarios/cluster/snapshot.hpp"
#include "scenarios/model/scenario.hpp"
#include "sim/step.hpp"
#include "sim/usage.hpp"

namespace faultline::scenario {

class Spectator;

struct LogLine {
  /// Since the first node started, which is a little before the scenario's time 0.
  Duration at;
  /// "broker-1", "zookeeper-1", a client's instance such as "app-1", or "harness".
  std::string_view node;
  LogLevel level;
  std::string_view text;
};

/// How often each probe was reached, by name.
using ProbeHits = std::map<std::string, std::uint64_t, std::less<>>;

class UserCode;

struct RunOptions {
  /// It is no part of the Scenario, so that neither the checks nor a generator can know of it.
  Defect defect = Defect::none;
  /// What the scenario's `processes` and `checks` stand for. It serves one run.
  UserCode* user_code = nullptr;

  // The rest are ways to watch a run. None of them changes it.

  /// Added to.
  ProbeHits* probes = nullptr;
  sim::StepWatcher on_step;
  /// Gets what each node used from time 0 to `duration`, by NodeIndex. Of real nodes, only `cpu`.
  std::vector<sim::Usage>* usage = nullptr;
  HistorySink* history = nullptr;
  Spectator* spectator = nullptr;
  std::function<void(const LogLine&)> log;
  LogLevel log_level = LogLevel::info;
  /// Only this node's lines, unless it is empty.
  std::string log_node;

  bool logs(std::string_view node) const { return log && (log_node.empty() || log_node == node); }
};

/// A run outgrew one of the stated limits, which leaves it without a verdict.
class LimitExceeded : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Simulates `scenario` and judges it. It applies the explicit faults alone, so one with `chaos`
/// goes through chaos::plan_faults first. Throws LimitExceeded.
RunResult run(const Scenario& scenario, std::uint64_t seed, const RunOptions& options = {});

struct Inspection {
  Snapshot snapshot;
  /// If not, the run came to its own end first, and has a result.
  bool stopped = false;
  RunResult result;

  static void fields(auto& self, auto& io) { io(self.snapshot, self.stopped, self.result); }
};

/// The same run, as far as `until` after time 0. What happens at that very time is included.
Inspection inspect(const Scenario& scenario, std::uint64_t seed, Duration until,
                   const RunOptions& options = {});

}  // namespace faultline::scenario
