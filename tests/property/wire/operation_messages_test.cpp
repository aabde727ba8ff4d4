#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/wire/messages/alter_partition_reassignments.hpp"
#include "core/wire/messages/create_partitions.hpp"
#include "core/wire/messages/delete_records.hpp"
#include "core/wire/messages/elect_leaders.hpp"
#include "core/wire/messages/list_partition_reassignments.hpp"
#include "tests/support/arbitrary_message.hpp"

namespace faultline::wire {
namespace {

RC_GTEST_PROP(Messages, OperationsSurviveTheWireAtEveryVersion, (std::uint64_t seed)) {
  check_messages<AlterPartitionReassignmentsRequest, ListPartitionReassignmentsRequest,
                 CreatePartitionsRequest, ElectLeadersRequest, DeleteRecordsRequest>(seed);
}

}  // namespace
}  // namespace faultline::wire
