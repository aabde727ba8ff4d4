#pragma once

#include <vector>

#include "core/settings/broker_settings.hpp"
#include "core/wire/messages/describe_configs.hpp"

namespace faultline::broker {

/// Every setting in force for a topic with these overrides, and where its value comes from.
std::vector<wire::DescribeConfigsResponse::Config> describe_topic_config(
    const Properties& overrides, const BrokerSettings& broker);

}  // namespace faultline::broker
