#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/wire/messages/add_offsets_to_txn.hpp"
#include "core/wire/messages/add_partitions_to_txn.hpp"
#include "core/wire/messages/confirm_writes.hpp"
#include "core/wire/messages/describe_transactions.hpp"
#include "core/wire/messages/end_txn.hpp"
#include "core/wire/messages/list_transactions.hpp"
#include "core/wire/messages/txn_offset_commit.hpp"
#include "core/wire/messages/write_txn_markers.hpp"
#include "tests/support/arbitrary_message.hpp"

namespace faultline::wire {
namespace {

RC_GTEST_PROP(Messages, TransactionMessagesSurviveTheWireAtEveryVersion, (std::uint64_t seed)) {
  check_messages<AddPartitionsToTxnRequest, AddOffsetsToTxnRequest, EndTxnRequest,
                 TxnOffsetCommitRequest, WriteTxnMarkersRequest, ConfirmWritesRequest,
                 DescribeTransactionsRequest, ListTransactionsRequest>(seed);
}

}  // namespace
}  // namespace faultline::wire
