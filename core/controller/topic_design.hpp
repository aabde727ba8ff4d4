#pragma once

#include <string>

#include "core/controller/view.hpp"
#include "core/runtime/random.hpp"
#include "core/settings/broker_settings.hpp"
#include "core/wire/messages/create_topics.hpp"

namespace faultline::controller {

struct Refusal {
  wire::ErrorCode code;
  std::string message;
};

/// Checks a request for a topic as Kafka does, fills in the defaults and places the replicas on
/// `brokers`. Whether the name is free is the caller's to check.
Result<Topic, Refusal> design_topic(const wire::CreateTopicsRequest::Topic& wanted,
                                    const std::vector<wire::BrokerInfo>& brokers,
                                    const BrokerSettings& settings, Random& random);

/// Kafka's metrics cannot tell "a.b" from "a_b", so it allows only one of them.
bool names_collide(std::string_view a, std::string_view b);

}  // namespace faultline::controller
