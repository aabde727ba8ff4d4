#pragma once

#include "core/broker/api_table.hpp"
#include "core/broker/node.hpp"

/// A file for each family of APIs.
namespace faultline::broker {

using wire::ErrorCode;

void add_produce_handlers(ApiTable& apis);
void add_fetch_handlers(ApiTable& apis);
void add_metadata_handlers(ApiTable& apis);
void add_group_handlers(ApiTable& apis);
void add_topic_handlers(ApiTable& apis);
void add_config_handlers(ApiTable& apis);
void add_cluster_handlers(ApiTable& apis);

}  // namespace faultline::broker
