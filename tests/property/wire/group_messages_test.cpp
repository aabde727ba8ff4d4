#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/wire/messages/consumer_protocol.hpp"
#include "core/wire/messages/delete_groups.hpp"
#include "core/wire/messages/describe_groups.hpp"
#include "core/wire/messages/find_coordinator.hpp"
#include "core/wire/messages/heartbeat.hpp"
#include "core/wire/messages/join_group.hpp"
#include "core/wire/messages/leave_group.hpp"
#include "core/wire/messages/list_groups.hpp"
#include "core/wire/messages/offset_commit.hpp"
#include "core/wire/messages/offset_delete.hpp"
#include "core/wire/messages/offset_fetch.hpp"
#include "core/wire/messages/sync_group.hpp"
#include "tests/support/arbitrary_message.hpp"

namespace faultline::wire {
namespace {

RC_GTEST_PROP(Messages, GroupMessagesSurviveTheWireAtEveryVersion, (std::uint64_t seed)) {
  check_messages<FindCoordinatorRequest, JoinGroupRequest, SyncGroupRequest, HeartbeatRequest,
                 LeaveGroupRequest, OffsetCommitRequest, OffsetFetchRequest, DescribeGroupsRequest,
                 ListGroupsRequest, DeleteGroupsRequest, OffsetDeleteRequest>(seed);
}

RC_GTEST_PROP(Messages, TheConsumerProtocolSurvivesTheWire, (std::uint64_t seed)) {
  Random random(seed);
  const auto subscription = arbitrary_message<ConsumerSubscription>({.version = 3}, random);
  const auto assignment = arbitrary_message<ConsumerAssignment>({.version = 3}, random);
  RC_ASSERT(decode_subscription(encode_subscription(subscription)) == subscription);
  RC_ASSERT(decode_assignment(encode_assignment(assignment)) == assignment);
}

}  // namespace
}  // namespace faultline::wire
