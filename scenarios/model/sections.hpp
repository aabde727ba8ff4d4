#pragma once

#include "scenarios/model/config.hpp"
#include "scenarios/model/input.hpp"
#include "scenarios/model/scenario.hpp"

// The loader's parts. Each may consult, in `scenario`, what the ones above it have read.

namespace faultline::scenario {

inline constexpr std::string_view top_level_keys[] = {
    "name",    "description", "seed",     "duration",   "settle", "cluster", "topics", "producers",
    "groups",  "pipelines",   "admin",    "operations", "faults", "chaos",   "expect", "defect",
    "version", "trace_hash",  "checksum", "processes",  "checks", "$schema",
};

ClusterSpec read_cluster(const Input& cluster);
std::vector<TopicSpec> read_topics(const Input& topics, const ClusterSpec& cluster);
/// The topics that create-topic makes, so that clients can name them.
void read_late_topics(const Input& operations, Scenario& scenario);
void read_producers(const Input& input, Scenario& scenario);
void read_groups(const Input& input, Scenario& scenario);
void read_pipelines(const Input& pipelines, Scenario& scenario);
void read_processes(const Input& processes, Scenario& scenario);
void read_user_checks(const Input& checks, Scenario& scenario);
void read_operations(const Input& operations, Scenario& scenario);
/// One that begins in a running cluster, which `present` describes. A topic that it creates is
/// added.
Operation read_live_operation(const Input& input, Scenario& present,
                              std::vector<BrokerId> in_service);
Fault read_fault(const Input& input, const Scenario& scenario);
std::vector<Fault> read_faults(const Input& faults, const Scenario& scenario);
Chaos read_chaos(const Input& chaos, const Scenario& scenario);

Moment read_moment(const Input& input, const Scenario& scenario);
/// One target or a list, each of which has to name something that `scenario` declares.
std::vector<Target> read_targets(const Input& targets, const Scenario& scenario);

/// `name` is what `where_named` says.
TopicSpec read_topic(const Input& input, const Input& where_named, const std::string& name,
                     const ClusterSpec& cluster);
/// These two are for the last of `topics`, or one that has grown.
void refuse_collisions(const Input& latest, const std::vector<TopicSpec>& topics);
void limit_partitions(const Input& latest, const std::vector<TopicSpec>& topics);
/// A scenario with one topic need not name it.
std::optional<Input> find_topic_key(const Input& part, std::string_view key,
                                    const Scenario& scenario);
const std::string& read_topic_reference(const Input& input, const Scenario& scenario);
/// Refuses a scenario in which a pipeline would bring records without keys to `topic`.
void need_keys_from_pipelines(const Input& where, const std::string& topic,
                              const Scenario& scenario);

/// Whose defaults a producer or a group has.
ClientDefaults read_library(const Input& client);

/// Returns `name`, which `where` holds, if a report can print it.
std::string checked_name(const Input& where, const std::string& name);

/// Says so if there are too few brokers for a replication factor.
std::optional<std::string> replication_problem(std::int32_t factor, const ClusterSpec& cluster);
/// Why the controller would refuse a topic this large, if it would.
std::optional<std::string> size_problem(std::size_t partitions, std::size_t factor);

}  // namespace faultline::scenario
