#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/wire/messages/api_versions.hpp"
#include "core/wire/messages/create_topics.hpp"
#include "core/wire/messages/delete_topics.hpp"
#include "core/wire/messages/describe_cluster.hpp"
#include "core/wire/messages/describe_configs.hpp"
#include "core/wire/messages/describe_log_dirs.hpp"
#include "core/wire/messages/describe_producers.hpp"
#include "core/wire/messages/fetch.hpp"
#include "core/wire/messages/incremental_alter_configs.hpp"
#include "core/wire/messages/init_producer_id.hpp"
#include "core/wire/messages/list_offsets.hpp"
#include "core/wire/messages/metadata.hpp"
#include "core/wire/messages/offset_for_leader_epoch.hpp"
#include "core/wire/messages/produce.hpp"
#include "tests/support/arbitrary_message.hpp"

namespace faultline::wire {
namespace {

RC_GTEST_PROP(Messages, DataMessagesSurviveTheWireAtEveryVersion, (std::uint64_t seed)) {
  check_messages<ProduceRequest, FetchRequest, ListOffsetsRequest, OffsetForLeaderEpochRequest,
                 InitProducerIdRequest>(seed);
}

RC_GTEST_PROP(Messages, AdminMessagesSurviveTheWireAtEveryVersion, (std::uint64_t seed)) {
  check_messages<ApiVersionsRequest, MetadataRequest, CreateTopicsRequest, DeleteTopicsRequest,
                 DescribeConfigsRequest, AlterConfigsRequest, IncrementalAlterConfigsRequest,
                 DescribeClusterRequest, DescribeLogDirsRequest, DescribeProducersRequest>(seed);
}

}  // namespace
}  // namespace faultline::wire
