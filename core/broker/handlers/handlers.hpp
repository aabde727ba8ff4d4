#pragma once

#include "core/broker/api_table.hpp"
#include "core/broker/node.hpp"
#include "core/wire/topic_name.hpp"

/// A file for each family of APIs.
namespace faultline::broker {

using wire::ErrorCode;

void set_refusal(auto& outcome, const controller::Refusal& refusal) {
  outcome.error_code = refusal.code;
  outcome.error_message = refusal.message;
}

inline controller::Refusal illegal_topic_name() {
  return {ErrorCode::invalid_topic_exception, std::string(wire::topic_name_rule)};
}

void add_produce_handlers(ApiTable& apis);
void add_fetch_handlers(ApiTable& apis);
void add_metadata_handlers(ApiTable& apis);
void add_group_handlers(ApiTable& apis);
void add_transaction_handlers(ApiTable& apis);
void add_topic_handlers(ApiTable& apis);
void add_partition_handlers(ApiTable& apis);
void add_describe_config_handlers(ApiTable& apis);
void add_alter_config_handlers(ApiTable& apis);
void add_log_handlers(ApiTable& apis);
void add_cluster_handlers(ApiTable& apis);

/// As in Kafka, a caller is sent on to the listener of the same kind as the one that it came by.
inline const Endpoint& address_for(const Caller& caller, const wire::BrokerInfo& broker) {
  return caller.audience() == Audience::brokers ? broker.for_brokers : broker.for_clients;
}

}  // namespace faultline::broker
