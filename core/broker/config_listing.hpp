#pragma once

#include <vector>

#include "core/settings/broker_settings.hpp"
#include "core/wire/messages/describe_configs.hpp"

namespace faultline::broker {

/// The settings in force, by name. Each lists as synonyms all that could give it its value, the one
/// that does first.
using ConfigListing = std::vector<wire::DescribeConfigsResponse::Config>;

ConfigListing list_topic_config(const Properties& overrides, const BrokerSettings& broker);
/// `own` and `shared` were set at run time, for this broker and as the defaults for all.
ConfigListing list_broker_config(const Properties& own, const Properties& shared,
                                 const BrokerSettings& broker);
/// Only what `shared` has.
ConfigListing list_broker_defaults(const Properties& shared, const BrokerSettings& broker);

}  // namespace faultline::broker
