#pragma once

#include "scenarios/model/config.hpp"
#include "scenarios/model/input.hpp"
#include "scenarios/model/scenario.hpp"

// The loader's parts. Each may consult, in `scenario`, what the ones above it have read.

namespace faultline::scenario {

inline constexpr std::string_view top_level_keys[] = {
    "name",   "description", "seed",    "duration",   "settle",   "cluster",
    "topics", "producers",   "groups",  "admin",      "faults",   "chaos",
    "expect", "defect",      "version", "trace_hash", "checksum",
};

ClusterSpec read_cluster(const Input& cluster);
std::vector<TopicSpec> read_topics(const Input& topics, const ClusterSpec& cluster);
std::vector<ProducerSpec> read_producers(const Input& producers, const Scenario& scenario);
std::vector<GroupSpec> read_groups(const Input& groups, const Scenario& scenario);
std::vector<Fault> read_faults(const Input& faults, const Scenario& scenario);
Chaos read_chaos(const Input& chaos, const Scenario& scenario);

/// One target or a list, each of which has to name something that `scenario` declares.
Moment read_moment(const Input& input, const Scenario& scenario);
std::vector<Target> read_targets(const Input& targets, const Scenario& scenario);

/// Whose defaults a producer or a group has.
ClientDefaults read_library(const Input& client);

/// Returns `name`, which `where` holds, if a report can print it.
std::string checked_name(const Input& where, const std::string& name);

/// Says so if there are too few brokers for a replication factor.
std::optional<std::string> replication_problem(std::int32_t factor, const ClusterSpec& cluster);
/// Why the controller would refuse a topic this large, if it would.
std::optional<std::string> size_problem(std::size_t partitions, std::size_t factor);

/// Warns if `setting`, which gave `settings` its cleanup policy, asks for compaction.
void warn_of_compaction(const Config& config, std::string_view setting,
                        const TopicSettings& settings);

}  // namespace faultline::scenario
