#pragma once

#include "scenarios/model/sections.hpp"

// The keys that producers, groups and pipelines have in common.

namespace faultline::scenario {

std::string read_client_name(const Input& client);
std::string read_rack(const Input& client, const ClusterSpec& cluster);
Duration read_start(const Input& client, const Scenario& scenario, std::string_view if_too_late);
std::optional<Duration> read_interval(const Input& client, std::string_view key);

/// One topic or a list.
std::vector<std::string> read_subscription(const Input& topics, const Scenario& scenario);
/// How many members there are, under `count_key`, and when, where and how fast they work.
void read_members(const Input& client, std::string_view count_key, const Scenario& scenario,
                  GroupSpec& group);

/// These refuse settings that the brokers would, since the run could then never reach time 0.
ConsumerSettings member_settings(const Config& config, Properties properties, const Input& client,
                                 const Scenario& scenario);
ProducerSettings writer_settings(const Config& config, const Properties& properties,
                                 const Input& client, const Scenario& scenario);

void limit_clients(const Input& latest, std::int32_t clients);

}  // namespace faultline::scenario
