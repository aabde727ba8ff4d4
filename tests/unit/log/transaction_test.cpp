#include <gmock/gmock.h>

#include "tests/support/keyed_log.hpp"

namespace faultline::log {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using wire::ErrorCode;

wire::Marker marker_of(int epoch, int coordinator_epoch) {
  return {ProducerId(1), ProducerEpoch(static_cast<std::int16_t>(epoch)), false, coordinator_epoch};
}

auto starts_at(std::int64_t first) { return Field(&AbortedTransaction::first, Offset(first)); }

TEST(Marker, IsKafkasControlRecord) {
  const wire::Marker marker{ProducerId(7), ProducerEpoch(2), true, 5};
  const wire::RecordBatch batch = wire::marker_batch(marker, WallTime(1s));
  EXPECT_TRUE(batch.control() && batch.transactional() && batch.crc_matches());
  wire::RecordReader records(batch);
  const auto record = records.next();
  EXPECT_THAT(*record->key, ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(*record->value, ElementsAre(0, 0, 0, 0, 0, 5));
  EXPECT_EQ(wire::parse_marker(batch), marker);
}

TEST(Transaction, HoldsBackTheStableOffsetUntilItsMarkerIsReplicated) {
  KeyedLog node;
  node.write({"a=plain"});
  node.write({"b=first"}, node.stamp(1));
  node.write({"c=second"}, node.stamp(2));
  EXPECT_EQ(node.stable(), Offset(1));

  node.commit(1);
  EXPECT_EQ(node.log().last_stable_offset(Offset(3)), Offset(1));
  EXPECT_EQ(node.log().last_stable_offset(Offset(4)), Offset(2));
  node.abort(2);
  EXPECT_EQ(node.stable(), Offset(5));
  EXPECT_THAT(node.committed(), ElementsAre("0:a=plain", "1:b=first"));
}

TEST(Transaction, KeepsItsStateThroughACleanStopAKillAndAPowerLoss) {
  KeyedLog node;
  node.write({"a=aborted"}, node.stamp(1));
  node.write(marker_of(3, 9));
  node.write({"b=unreplicated"}, node.stamp(2));
  node.write({"c=open"}, node.stamp(3));
  node.commit(2);
  node.flush();
  for (int stop = 0; stop < 3; ++stop) {
    if (stop == 2) node.close();
    stop == 0 ? node.kill_and_restart() : node.lose_power_and_restart();
    node.restart();
    EXPECT_EQ(node.log().last_stable_offset(Offset(4)), Offset(2));
    EXPECT_EQ(node.stable(), Offset(3));
    EXPECT_THAT(node.committed(), ElementsAre("2:b=unreplicated"));
    EXPECT_EQ(node.log().producers().find(ProducerId(1))->last_marker, Offset(1));
    EXPECT_EQ(node.write(marker_of(3, 8)), ErrorCode::transaction_coordinator_fenced);
  }
}

TEST(Transaction, OpensAgainWhenItsMarkerIsTruncated) {
  KeyedLog node;
  node.write({"a=1"}, node.stamp(1));
  node.abort(1);
  node.close();
  node.restart();
  node.log().truncate_to(Offset(1));
  node.flush();
  EXPECT_EQ(node.stable(), Offset(0));

  node.commit(1);
  node.close();
  node.restart();
  EXPECT_THAT(node.committed(), ElementsAre("0:a=1"));
}

TEST(Transaction, KeepsItsProducerFromExpiring) {
  KeyedLog node;
  node.write({"a=1"}, node.stamp(1));
  node.write({"b=1"}, node.stamp(2));
  node.commit(2);
  node.run_for(25h);
  node.log().enforce_retention(node.log().end_offset());
  EXPECT_THAT(node.log().producers().all(), ElementsAre(testing::Key(ProducerId(1))));
}

TEST(Transaction, ThatBeganBelowTheStartHoldsTheStableOffsetThere) {
  KeyedLog node;
  node.write({"a=1", "b=1"}, node.stamp(1));
  node.log().raise_start(Offset(1));
  EXPECT_EQ(node.stable(), Offset(1));
  node.abort(1);
  EXPECT_THAT(node.committed(), IsEmpty());
}

TEST(Marker, FencesOlderProducersAndCoordinators) {
  KeyedLog node;
  node.write({"a=1"}, node.stamp(1));
  const wire::ProducerStamp zombie = node.stamp(1);
  EXPECT_EQ(node.write(marker_of(1, 4)), ErrorCode::none);

  EXPECT_EQ(node.write({"a=2"}, zombie), ErrorCode::invalid_producer_epoch);
  EXPECT_EQ(node.write(marker_of(0, 4)), ErrorCode::invalid_producer_epoch);
  EXPECT_EQ(node.write(marker_of(1, 3)), ErrorCode::transaction_coordinator_fenced);
  EXPECT_EQ(node.write({"a=2"}, {ProducerId(1), ProducerEpoch(1), 1, true}),
            ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(node.write({"a=2"}, {ProducerId(1), ProducerEpoch(1), 0, true}), ErrorCode::none);
}

TEST(TransactionalAppend, RefusesWhatNoClientMaySend) {
  KeyedLog node;
  node.write({"a=1"}, node.stamp(1));
  EXPECT_EQ(node.write({"a=2"}, node.stamp(1, false)), ErrorCode::invalid_txn_state);
  EXPECT_EQ(node.write({"a=2"}, {.transactional = true}), ErrorCode::invalid_record);
  EXPECT_EQ(node.write(wire::marker_batch(marker_of(0, 0), node.now())), ErrorCode::invalid_record);
  EXPECT_EQ(node.log().end_offset(), Offset(1));
}

TEST(TransactionalAppend, NeedsNoSequenceFromACoordinator) {
  KeyedLog node;
  const auto offsets = node.keyed_batch({"a=1"}, {ProducerId(1), ProducerEpoch(0), -1, true});
  EXPECT_EQ(node.write(offsets), ErrorCode::invalid_record);
  EXPECT_EQ(node.write(offsets, Origin::coordinator), ErrorCode::none);
  EXPECT_EQ(node.write(offsets, Origin::coordinator), ErrorCode::none);
  EXPECT_EQ(node.log().end_offset(), Offset(2));
  EXPECT_EQ(node.stable(), Offset(0));

  node.write(marker_of(1, 0));
  EXPECT_EQ(node.write(offsets, Origin::coordinator), ErrorCode::invalid_producer_epoch);
}

/// A hundred aborted transactions of one record each, inside a long one, in many segments.
class ManyAborts : public testing::Test {
 protected:
  ManyAborts() {
    node.write({"long=1"}, node.stamp(2));
    for (int i = 0; i < 100; ++i) {
      node.write({"short=1"}, node.stamp(1));
      node.abort(1);
      node.run_for(10ms);
    }
    node.abort(2);
  }

  KeyedLog node{{.segment_bytes = 1'000, .retention_bytes = 1'000}};
};

TEST_F(ManyAborts, AFetchHearsOnlyOfThoseThatItOverlaps) {
  EXPECT_THAT(node.log().aborted_between(Offset(4), Offset(6)),
              ElementsAre(starts_at(0), starts_at(3), starts_at(5)));
  node.run_for(5s);
  EXPECT_THAT(node.log().share_committed({Offset(7), node.stable(), 1})->aborted,
              ElementsAre(starts_at(0), starts_at(7)));
}

TEST_F(ManyAborts, RetentionTakesThemOutOfTheIndex) {
  node.log().enforce_retention(node.log().end_offset());
  node.run_for(5s);
  EXPECT_THAT(node.log().aborted_between(Offset(0), Offset(100)), ElementsAre(starts_at(0)));
  node.close();
  EXPECT_LT(node.content_of(node.files(".txnindex")[0]).size(), 20 * 34U);
}

TEST_F(ManyAborts, ADamagedOrMissingIndexIsRebuilt) {
  for (const bool missing : {false, true}) {
    node.close();
    const std::string path = node.files(".txnindex")[0];
    const std::string sound = node.content_of(path);
    if (missing) {
      EXPECT_FALSE(node.disk().rename(path, path + ".moved"));
    } else {
      node.run_for(5s);
      node.machine().corrupt(path, 9, 4);
    }
    node.restart();
    EXPECT_THAT(node.committed(), IsEmpty());
    EXPECT_EQ(node.content_of(path), sound);
  }
}

TEST(RaisedStart, OutlivesAPowerLossOnceSaved) {
  KeyedLog node;
  node.write({"a=1", "b=1", "c=1"});
  node.log().raise_start(Offset(2));
  node.wait([&](Callback<> done) { return node.log().save_start(std::move(done)); });
  node.lose_power_and_restart();
  node.restart();
  EXPECT_EQ(node.log().start_offset(), Offset(2));
}

TEST(RaisedStart, InsideABatchIsWhereAFollowerStartsToo) {
  KeyedLog leader;
  leader.write({"a=1", "b=1", "c=1"});
  leader.write({"d=1"});
  leader.log().raise_start(Offset(2));
  KeyedLog follower;
  follower.copy(leader);
  EXPECT_THAT(follower.listing(), ElementsAre("2:c=1", "3:d=1"));

  follower.close();
  follower.restart();
  EXPECT_THAT(follower.listing(), ElementsAre("2:c=1", "3:d=1"));
}

}  // namespace
}  // namespace faultline::log
