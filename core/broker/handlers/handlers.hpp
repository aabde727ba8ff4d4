#pragma once

#include "core/broker/api_table.hpp"
#include "core/broker/node.hpp"

/// A file for each family of APIs.
namespace faultline::broker {

using wire::ErrorCode;

void set_refusal(auto& outcome, const controller::Refusal& refusal) {
  outcome.error_code = refusal.code;
  outcome.error_message = refusal.message;
}

/// For a transactional id. Of the errors that clients expect there, it is the one that makes them
/// all give up.
inline constexpr ErrorCode no_transactions = ErrorCode::transactional_id_authorization_failed;

void add_produce_handlers(ApiTable& apis);
void add_fetch_handlers(ApiTable& apis);
void add_metadata_handlers(ApiTable& apis);
void add_group_handlers(ApiTable& apis);
void add_topic_handlers(ApiTable& apis);
void add_describe_config_handlers(ApiTable& apis);
void add_alter_config_handlers(ApiTable& apis);
void add_log_handlers(ApiTable& apis);
void add_cluster_handlers(ApiTable& apis);

}  // namespace faultline::broker
