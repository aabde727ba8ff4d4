#include "chaos/calibration/calibrate.hpp"

#include <map>

#include "chaos/calibration/bench.hpp"
#include "chaos/calibration/fit.hpp"
#include "chaos/hunt/answer.hpp"
#include "scenarios/cluster/layout.hpp"
#include "scenarios/model/load.hpp"
#include "scenarios/model/profile.hpp"
#include "scenarios/real/run_real.hpp"

namespace faultline::chaos {
namespace {

using scenario::ClusterSpec;
using scenario::Scenario;

constexpr std::string_view probe_scenario = R"({
  "duration": "1s",
  "cluster": {
    "brokers": 2, "zookeepers": 1,
    "config": { "group.initial.rebalance.delay.ms": 0, "offsets.topic.num.partitions": 1 }
  },
  "topics": { "probe": { "partitions": 4, "replication_factor": 2 } },
  "producers": { "in": { "rate": "max", "size": 400, "config": { "buffer.memory": 4194304 } } },
  "groups": { "out": {} }
})";

struct Probe {
  std::string_view name;
  std::vector<std::string> overrides;
};

/// Each makes other costs count.
std::vector<Probe> probes() {
  const std::string size = "producers.in.size=";
  return {
      {"an ordinary load", {}},
      {"small records", {size + "20", "batch.size=65536"}},
      {"large records", {size + "4000", "batch.size=262144"}},
      {"small requests", {size + "50", "batch.size=1", "partitions=2", "buffer.memory=100000"}},
      {"many partitions", {size + "50", "batch.size=500", "partitions=32", "buffer.memory=100000"}},
      {"a light load", {"producers.in.rate=4000", "linger.ms=0"}},
      {"syncs", {"flush.messages=1", "partitions=2"}},
      {"compression", {"producers.in.config.compression.type=zstd", "batch.size=65536"}},
  };
}

/// What a run's nodes used for each record that was acknowledged in it.
struct Takings {
  std::int64_t records = 0;
  /// By NodeIndex.
  std::vector<Duration> cpu;

  static void fields(auto& self, auto& io) { io(self.records, self.cpu); }
};

struct Trial {
  Scenario scenario;
  Takings real;
};

Trial try_for_real(const Probe& probe, WorkerLimits limits) {
  auto loaded = scenario::load(probe_scenario, "probe", probe.overrides);
  FAULTLINE_ASSERT(loaded, "{}", loaded.error().message);
  auto takings = read_answer<Takings>(run_in_worker(limits, [&] {
    std::vector<sim::Usage> usage;
    const scenario::RunResult result = scenario::run_real(loaded->scenario, 1, {.usage = &usage});
    if (!result.passed()) throw std::runtime_error(result.violations.front().message);
    Takings taken{result.totals.throughput.records};
    for (const sim::Usage& node : usage) taken.cpu.push_back(node.cpu);
    return scenario::pack(taken);
  }));
  if (!takings) {
    throw std::runtime_error(
        fmt::format("real nodes failed under {}: {}", probe.name, takings.error().reason));
  }
  return {std::move(loaded->scenario), std::move(*takings)};
}

/// Whether other programs took less than a quarter of a core meanwhile.
bool runs_undisturbed(const std::function<void()>& measure) {
  const auto began = std::chrono::steady_clock::now();
  const Duration others = cpu_used_by_others();
  measure();
  return cpu_used_by_others() - others < (std::chrono::steady_clock::now() - began) / 4;
}

using ByRole = std::map<std::string_view, std::vector<Observation>>;

/// The simulator counts the work, which a real node does not.
void observe(const Trial& trial, const ClusterSpec& hardware, ByRole& observations) {
  Scenario scenario = trial.scenario;
  scenario.cluster.disk = hardware.disk;
  scenario.cluster.network = hardware.network;
  scenario.cluster.host = hardware.host;
  scenario.cluster.cpu = hardware.cpu;
  scenario.duration /= 4;
  std::vector<sim::Usage> usage;
  const auto records = scenario::run(scenario, 1, {.usage = &usage}).totals.throughput.records;

  // Which broker leads what differs between the worlds, so a role's nodes are taken together.
  std::map<std::string_view, Observation> sums;
  const std::vector<scenario::NodeSpec> nodes = scenario::lay_out(scenario);
  for (scenario::NodeIndex node = 0; node < nodes.size(); ++node) {
    Observation& sum = sums[name_in(scenario::cpu_roles, scenario::cpu_role(nodes[node].kind))];
    sum.picoseconds +=
        1e12 * to_seconds(trial.real.cpu[node]) / static_cast<double>(trial.real.records);
    for (std::size_t cost = 0; cost < sim::cost_count; ++cost) {
      sum.units[cost] +=
          static_cast<double>(usage[node].work.values[cost]) / static_cast<double>(records);
    }
  }
  for (const auto& [role, sum] : sums) observations[role].push_back(sum);
}

}  // namespace

Calibration calibrate(WorkerLimits limits, const std::function<void(std::string_view)>& on_step) {
  ClusterSpec hardware;
  std::vector<std::string> disturbed;
  const auto step = [&](std::string_view name, const std::function<void()>& measure) {
    on_step(name);
    // A host that stays busy is not worth waiting for at each step.
    const int tries = disturbed.empty() ? 3 : 1;
    for (int attempt = 0; attempt < tries; ++attempt) {
      if (runs_undisturbed(measure)) return;
    }
    disturbed.emplace_back(name);
  };
  step("the cores", [&] { hardware.host = measure_cores(); });
  step("loopback", [&] { hardware.network = measure_loopback(); });
  step("the disk", [&] { hardware.disk = measure_disk(); });
  std::vector<Trial> trials;
  for (const Probe& probe : probes()) {
    Trial& trial = trials.emplace_back();
    step(probe.name, [&] { trial = try_for_real(probe, limits); });
  }

  sim::Prices guess = sim::round_prices;
  guess[sim::Cost::sync] = guess[sim::Cost::wake_up] = guess[sim::Cost::request];
  hardware.cpu = {guess, guess, guess};
  // Prices decide how much a node finds to do at once, and so how much work there is.
  constexpr int passes = 3;
  double error = 0;
  for (int pass = 0; pass < passes; ++pass) {
    on_step("the fit");
    ByRole observations;
    for (const Trial& trial : trials) observe(trial, hardware, observations);
    error = 0;
    for (const auto& [role, prices] : scenario::cpu_roles) {
      hardware.cpu.*prices = fit_prices(guess, observations[role]);
      error += misfit(hardware.cpu.*prices, observations[role]) / std::size(scenario::cpu_roles);
    }
  }
  return {scenario::profile_document(hardware), error, disturbed};
}

}  // namespace faultline::chaos
