#include "core/transaction/transaction.hpp"

#include <gtest/gtest.h>

namespace faultline::transaction {
namespace {

using State = TransactionState;
using wire::ErrorCode;

const std::vector<TopicPartition> orders{{"orders", 0}};
constexpr WallTime noon(12h);
constexpr ProducerId fresh(8);

Identity in_epoch(std::int16_t epoch) { return {ProducerId(7), ProducerEpoch(epoch)}; }

Transaction in_state(State state, std::int16_t epoch = 3) {
  Status status{in_epoch(epoch), 1min, state};
  if (state == State::ongoing || is_prepared(state)) status.partitions = orders;
  return Transaction(status);
}

TEST(Transaction, NothingChangesUntilTheProposalIsStored) {
  Transaction transaction = in_state(State::empty);
  EXPECT_EQ(transaction.add(in_epoch(3), orders, noon), ErrorCode::none);
  EXPECT_EQ(transaction.confirm(in_epoch(3), orders[0]), ErrorCode::invalid_txn_state);
  EXPECT_EQ(transaction.end(in_epoch(3), false, noon), ErrorCode::concurrent_transactions);
  transaction.stored();
  EXPECT_EQ(transaction.confirm(in_epoch(3), orders[0]), ErrorCode::none);
  EXPECT_EQ(transaction.status()->start_time, noon);
}

TEST(Transaction, AddingAPartitionAgainNeedsNoWrite) {
  Transaction transaction = in_state(State::ongoing);
  EXPECT_EQ(transaction.add(in_epoch(3), orders, noon), ErrorCode::none);
  EXPECT_FALSE(transaction.changing());
}

TEST(Transaction, ACommitIsAnsweredAsInKafkaInEachState) {
  for (const auto& [state, answer] :
       {std::pair(State::empty, ErrorCode::invalid_txn_state),
        std::pair(State::ongoing, ErrorCode::none),
        std::pair(State::prepare_commit, ErrorCode::concurrent_transactions),
        std::pair(State::prepare_abort, ErrorCode::invalid_txn_state),
        std::pair(State::complete_commit, ErrorCode::none),
        std::pair(State::complete_abort, ErrorCode::invalid_txn_state)}) {
    EXPECT_EQ(in_state(state).end(in_epoch(3), true, noon), answer) << name(state);
  }
}

TEST(Transaction, ABumpFromAnotherEpochLeavesTheOpenTransactionAlone) {
  Transaction transaction = in_state(State::ongoing);
  EXPECT_EQ(transaction.initialize(in_epoch(2), 1min, {}, noon), ErrorCode::producer_fenced);
  EXPECT_FALSE(transaction.changing());
}

TEST(Transaction, ARepeatedBumpGetsTheSameEpochUntilASuccessorComes) {
  Transaction transaction = in_state(State::complete_abort);
  transaction.initialize(in_epoch(3), 1min, {}, noon);
  transaction.stored();
  EXPECT_EQ(transaction.initialize(in_epoch(3), 1min, {}, noon), ErrorCode::none);
  EXPECT_FALSE(transaction.changing());
  transaction.initialize({}, 1min, {}, noon);
  transaction.stored();
  EXPECT_EQ(transaction.initialize(in_epoch(3), 1min, {}, noon), ErrorCode::producer_fenced);
  EXPECT_EQ(transaction.initialize(in_epoch(4), 1min, {}, noon), ErrorCode::producer_fenced);
}

TEST(Transaction, TheLastEpochIsKeptForFencingAndThenTheProducerIdChanges) {
  Transaction transaction = in_state(State::ongoing, INT16_MAX - 1);
  transaction.move_on(noon);
  transaction.stored();
  EXPECT_EQ(transaction.status()->producer, in_epoch(INT16_MAX));
  transaction.move_on(noon);
  transaction.stored();
  EXPECT_EQ(transaction.add(in_epoch(INT16_MAX), orders, noon), ErrorCode::producer_fenced);
  EXPECT_EQ(transaction.initialize({}, 1min, {}, noon), ErrorCode::coordinator_load_in_progress);
  EXPECT_EQ(transaction.initialize({}, 1min, fresh, noon), ErrorCode::none);
  EXPECT_EQ(transaction.proposal()->producer, (Identity{fresh, ProducerEpoch(0)}));
}

TEST(Transaction, ABumpThatChangedTheProducerIdCanBeRepeated) {
  Transaction transaction = in_state(State::empty, INT16_MAX - 1);
  transaction.initialize(in_epoch(INT16_MAX - 1), 1min, fresh, noon);
  transaction.stored();
  EXPECT_EQ(transaction.initialize(in_epoch(INT16_MAX - 1), 1min, {}, noon), ErrorCode::none);
  EXPECT_EQ(transaction.status()->producer.id, fresh);
}

TEST(StateRecords, KafkasFirstVersionIsRead) {
  using namespace std::string_view_literals;
  constexpr auto key =
      "\0\0"
      "\0\2"
      "tx"sv;
  constexpr auto value =
      "\0\0"
      "\0\0\0\0\0\0\0\7"
      "\0\3"
      "\0\0\xea\x60"
      "\1"
      "\0\0\0\1"
      "\0\6"
      "orders"
      "\0\0\0\1"
      "\0\0\0\0"
      "\0\0\0\0\0\0\0\2"
      "\0\0\0\0\0\0\0\1"sv;
  EXPECT_EQ(encode_key("tx").text(), key);
  const Status status{in_epoch(3), 1min, State::ongoing, orders, WallTime(2ms), WallTime(1ms)};
  EXPECT_EQ(decode_record(as_bytes(key), as_bytes(value)), (StateRecord{"tx", status}));
  EXPECT_EQ(decode_record(as_bytes(key), std::nullopt), StateRecord{"tx"});
  EXPECT_EQ(decode_record(as_bytes(key), as_bytes(value.substr(0, 20))), std::nullopt);
}

TEST(StateRecords, AnImpossibleStatusIsNotRead) {
  for (const Status& status : {Status{{}, 1min}, Status{in_epoch(0), 0s},
                               Status{in_epoch(0), 1min, static_cast<State>(6)}}) {
    EXPECT_EQ(decode_record(encode_key("tx").view(), encode_value(status).view()), std::nullopt);
  }
}

}  // namespace
}  // namespace faultline::transaction
