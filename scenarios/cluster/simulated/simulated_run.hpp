#pragma once

#include "scenarios/cluster/simulated/gauge.hpp"
#include "scenarios/cluster/simulated/simulated_cluster.hpp"
#include "scenarios/cluster/survey.hpp"

namespace faultline::scenario {

/// A simulated cluster and all who watch it, ready to be conducted.
class SimulatedRun {
 public:
  /// Only a run that is `surveyed` has snapshots. See SimulatedCluster for `advertised`.
  SimulatedRun(const Scenario& scenario, std::uint64_t seed, const RunOptions& options,
               bool surveyed, const std::vector<Endpoint>& advertised = {});

  sim::Simulation& simulation() { return simulation_; }
  Stage& stage() { return stage_; }
  SimulatedCluster& cluster() { return cluster_; }

  /// Plays a part of the run. False if that cut the run short, which the judge has been told.
  bool attempt(const std::function<void()>& part);
  Snapshot snapshot() const { return survey_.snapshot(cluster_, judge_, witness_); }
  /// `awaited` is what start-up was waiting for, if time 0 never came.
  RunResult finish(const std::optional<std::string>& awaited);

 private:
  Duration cpu_before_;
  sim::Simulation simulation_;
  Judge judge_;
  Survey survey_;
  Witness witness_;
  Lookout lookout_{witness_.catalog(), witness_.state()};
  Stage stage_;
  SimulatedCluster cluster_;
  std::optional<Gauge> gauge_;
  Usage usage_;
};

}  // namespace faultline::scenario
