#include "scenarios/real/run_real.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/real/real_cluster.hpp"
#include "sim/failure.hpp"

namespace faultline::scenario {
namespace {

constexpr std::int32_t most_real_brokers = 32;
constexpr std::int32_t most_real_clients = 128;

/// The names of those among `kinds` that only the simulator can inject.
std::vector<std::string> unreal_among(const std::vector<FaultKind>& kinds) {
  using enum FaultKind;
  std::vector<std::string> names;
  for (const FaultKind kind : kinds) {
    if (kind == kill || kind == stop || kind == pause || kind == wipe) continue;
    if (std::ranges::count(names, name(kind)) == 0) names.emplace_back(name(kind));
  }
  return names;
}

std::optional<std::string> obstacle_in_faults(const Scenario& scenario) {
  std::vector<FaultKind> kinds;
  for (const Fault& fault : scenario.faults) {
    if (fault.on && fault.on->kind == MomentKind::disk_sync) return "cannot wait for a disk-sync";
    kinds.push_back(fault.kind);
  }
  constexpr std::string_view possible = "it applies only kill, stop, pause and wipe";
  if (const auto unreal = unreal_among(kinds); !unreal.empty()) {
    return fmt::format("cannot inject {}; {}", fmt::join(unreal, ", "), possible);
  }
  const auto unreal = unreal_among(scenario.chaos ? scenario.chaos->kinds : kinds);
  if (unreal.empty()) return std::nullopt;
  return fmt::format(
      R"(cannot inject {}, which chaos draws; {}. Try --set 'chaos.kinds=["kill","stop","pause"]')",
      fmt::join(unreal, ", "), possible);
}

bool describes_hardware(const ClusterSpec& cluster) {
  const auto figures = [](const ClusterSpec& of) {
    return std::tie(of.disk.sync_latency, of.disk.seek_latency, of.disk.bytes_per_s,
                    of.disk.capacity_bytes, of.network.latency, of.network.cross_rack_latency,
                    of.network.bytes_per_s, of.network.rack_latencies);
  };
  const ClusterSpec defaults;
  return cluster.host || figures(cluster) != figures(defaults);
}

}  // namespace

std::optional<std::string> obstacle_to_real_run(const Scenario& scenario) {
  if (scenario.cluster.all_brokers() > most_real_brokers) {
    return fmt::format("starts at most {} brokers", most_real_brokers);
  }
  if (scenario.clients() > most_real_clients) {
    return fmt::format("starts at most {} clients", most_real_clients);
  }
  if (scenario.needs_user_code()) return "cannot run processes or checks of your own";
  return obstacle_in_faults(scenario);
}

RunResult run_real(const Scenario& scenario, std::uint64_t seed, const RunOptions& given) {
  RunOptions options = given;
  const auto clock = [began = std::chrono::steady_clock::now()] {
    return std::chrono::steady_clock::now() - began;
  };
  Judge judge(scenario, seed, clock, options.history, Vantage::clients);
  Witness witness(scenario, judge);
  Lookout lookout(witness.catalog(), witness.state());
  Stage stage{scenario, seed, options, judge, witness, lookout};
  RealCluster cluster(stage);
  // So that the harness's lines carry the wall clock's time, as the nodes' do.
  if (options.log) options.log = [&](const LogLine& line) { cluster.log(line.level, line.text); };

  std::vector<sim::Usage> usage(lay_out(scenario).size());
  const auto take_readings = [&] {
    for (NodeIndex node = 0; node < usage.size(); ++node) {
      usage[node].cpu = std::max(Duration(), cluster.cpu_used(node) - usage[node].cpu);
    }
  };
  stage.on_time_zero = stage.on_time_up = take_readings;
  stage.on_settled = [&] { cluster.freeze(); };

  std::optional<std::string> awaited;
  try {
    awaited = conduct(stage, cluster);
  } catch (const sim::RunFailure& failure) {
    judge.assertion_failed(failure.process, failure.detail);
  }
  RunResult result = judge.finish();
  result.real = true;
  result.simulation.simulated = clock();
  if (awaited) result.warnings.push_back("start-up was still waiting for " + *awaited);
  if (describes_hardware(scenario.cluster)) {
    result.warnings.emplace_back(
        "cluster.disk, network and profile are for the simulator; this run had the host's own");
  }
  if (options.usage) *options.usage = std::move(usage);
  return result;
}

}  // namespace faultline::scenario
