#pragma once

#include <string>

#include "core/controller/view.hpp"
#include "core/runtime/random.hpp"
#include "core/settings/broker_settings.hpp"
#include "core/wire/messages/create_partitions.hpp"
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

/// The same for the partitions to add to `topic`, which has `count` with those on their way.
Result<std::vector<wire::BrokerIds>, Refusal> design_partitions(
    const wire::CreatePartitionsRequest::Topic& wanted, const Topic& topic, std::size_t count,
    const std::vector<wire::BrokerInfo>& brokers);

/// Appends partitions that have their replicas, but no state yet.
void grow(Topic& topic, const std::vector<wire::BrokerIds>& added);

/// Why a partition that has the replicas `held` cannot be given `replicas`, if it cannot.
std::optional<Refusal> check_replicas(const wire::BrokerIds& replicas,
                                      const std::vector<wire::BrokerInfo>& brokers,
                                      const wire::BrokerIds& held = {});

/// Kafka's metrics cannot tell "a.b" from "a_b", so it allows only one of them.
bool names_collide(std::string_view a, std::string_view b);

}  // namespace faultline::controller
