#pragma once

#include "core/controller/topic_design.hpp"
#include "core/wire/messages/incremental_alter_configs.hpp"

/// Which settings a topic or a broker may have, and how a client's edits change them.
namespace faultline::controller {

/// Of a topic's own settings, names and values together. Each value then fits a classic string.
inline constexpr std::size_t max_config_bytes = INT16_MAX;

std::size_t size_in_bytes(const Properties& config);

/// The settings that `config` gives a topic, if it may have them.
Result<TopicSettings, Refusal> resolve_config(const Properties& config,
                                              const TopicSettings& defaults);

/// The result is still to be resolved.
Result<Properties, Refusal> edit_config(Properties config,
                                        const std::vector<wire::ConfigEdit>& edits,
                                        const TopicSettings& defaults);

/// The broker that a resource's name stands for. The empty name gives none: the default for all.
Result<BrokerId, Refusal> broker_of_resource(std::string_view name);

/// Whether a broker setting can be changed at run time.
bool is_dynamic(std::string_view name);
/// Why a broker may not be given these settings at run time, if it may not.
std::optional<Refusal> check_broker_config(const Properties& config);

}  // namespace faultline::controller
