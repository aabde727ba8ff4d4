#pragma once

#include <functional>
#include <vector>

#include "scenarios/checks/result.hpp"
#include "scenarios/model/document.hpp"
#include "scenarios/model/scenario.hpp"

/// The ways in which a scenario can be made smaller. Whether it still fails, or even loads, is for
/// the shrinker to find out.
namespace faultline::chaos {

/// A scenario that fails: as JSON, as the loader reads that, and how it ran.
struct Specimen {
  scenario::JsonNode document;
  scenario::Scenario scenario;
  scenario::RunResult result;
};

/// A specimen that is being changed. `faults` stands in for the document's own.
struct Draft {
  scenario::JsonNode document;
  std::vector<scenario::Fault> faults;
};

using Reduction = std::function<void(Draft&)>;

/// Lists reductions of one sort. They may refer to the specimen, and must not outlive it.
using Reductions = std::vector<Reduction>(const Specimen&);

// Any stretch of either of these lists can be applied together, from its last to its first.

Reductions drop_faults;
/// Back to their defaults.
Reductions drop_settings;

// These are for one at a time.

/// Operations, groups, pipelines, producers and topics.
Reductions drop_parts;
/// An earlier end, or less of a wait for the first fault.
Reductions shorten_run;
/// Milder, shorter, at rounder times, on fewer nodes, and at a time in place of a moment.
Reductions simplify_faults;
/// Fewer instances and members, and lower rates.
Reductions lighten_load;
/// Fewer brokers, ZooKeeper servers, partitions and replicas.
Reductions shrink_cluster;

}  // namespace faultline::chaos
