#include <gmock/gmock.h>

#include "tests/support/log_node.hpp"

namespace faultline::log {
namespace {

using testing::ElementsAre;
using wire::ErrorCode;
namespace layout = wire::batch_layout;

ErrorCode produce(LogNode& node, Payload records) {
  const auto appended = node.log().append_as_leader(std::move(records), LeaderEpoch(0));
  return appended ? ErrorCode::none : appended.error();
}

/// With one field of its header changed, under a CRC that is right.
template <class Field>
Bytes with_field(const wire::RecordBatch& batch, decltype(Field::load(nullptr)) value) {
  ByteWriter copy;
  copy.append(batch.bytes().view());
  Field::store(copy.data(), value);
  return wire::seal_batch(std::move(copy), batch.producer()).bytes();
}

Bytes with_last_byte_flipped(const Bytes& bytes) {
  std::string copy(bytes.text());
  copy.back() ^= 1;
  return Bytes::copy_of(copy);
}

wire::ProducerStamp stamp(std::int16_t epoch, std::int32_t sequence) {
  return {ProducerId(9), ProducerEpoch(epoch), sequence};
}

TEST(LeaderAppend, StampsOffsetsAndEpochOnACompressedBatchWithoutRepackingIt) {
  LogNode node;
  node.append({"first"});
  wire::BatchBuilder builder(CompressionType::lz4);
  builder.add({.timestamp = node.now(), .value = as_bytes("a")});
  builder.add({.timestamp = node.now(), .value = as_bytes("b")});
  const wire::RecordBatch sent = builder.build();

  const auto appended = node.log().append_as_leader(sent.bytes(), LeaderEpoch(4));

  EXPECT_EQ(appended->first, Offset(1));
  EXPECT_EQ(appended->end, Offset(3));
  const wire::RecordBatch stored = node.batches().back();
  EXPECT_EQ(stored.leader_epoch(), LeaderEpoch(4));
  EXPECT_EQ(stored.bytes().slice(layout::Magic::end), sent.bytes().slice(layout::Magic::end));
}

TEST(LeaderAppend, RefusesBadBatchesWithKafkasCodes) {
  LogNode node({.segment_bytes = 300, .max_message_bytes = 500});
  const wire::RecordBatch good = node.batch_of({"a", "b"});
  Payload two(good.bytes());
  two.append(good.bytes());

  EXPECT_EQ(produce(node, {}), ErrorCode::invalid_record);
  EXPECT_EQ(produce(node, two), ErrorCode::invalid_record);
  EXPECT_EQ(produce(node, good.bytes().slice(0, 70)), ErrorCode::invalid_record);
  EXPECT_EQ(produce(node, with_last_byte_flipped(good.bytes())), ErrorCode::corrupt_message);
  EXPECT_EQ(produce(node, with_field<layout::Length>(good, 3)), ErrorCode::corrupt_message);
  EXPECT_EQ(produce(node, with_field<layout::Magic>(good, 1)), ErrorCode::invalid_record);
  EXPECT_EQ(produce(node, with_field<layout::BaseOffset>(good, 5)), ErrorCode::invalid_record);
  EXPECT_EQ(produce(node, with_field<layout::RecordCount>(good, 3)), ErrorCode::invalid_record);
  const auto flagged = [&](std::uint16_t bits) {
    return with_field<layout::Attributes>(good, bits);
  };
  EXPECT_EQ(produce(node, flagged(layout::control_flag)), ErrorCode::invalid_record);
  EXPECT_EQ(produce(node, flagged(layout::log_append_time_flag)), ErrorCode::invalid_timestamp);
  EXPECT_EQ(produce(node, flagged(1)), ErrorCode::invalid_record) << "it is not gzip";
  EXPECT_EQ(produce(node, good.stamped(stamp(0, -1)).bytes()), ErrorCode::invalid_record);
  EXPECT_EQ(produce(node, node.batch_of({"a"}, {}, node.now() + 2h).bytes()),
            ErrorCode::invalid_timestamp);
  EXPECT_EQ(produce(node, node.batch_of({std::string(500, 'x')}).bytes()),
            ErrorCode::message_too_large);
  EXPECT_EQ(produce(node, node.batch_of({std::string(300, 'x')}).bytes()),
            ErrorCode::record_list_too_large);
  node.log().configure({.cleanup_policy = CleanupPolicy::compact});
  EXPECT_EQ(produce(node, good.bytes()), ErrorCode::invalid_record) << "it has no keys";
  EXPECT_EQ(node.log().end_offset(), Offset(0));
}

TEST(LeaderAppend, LogAppendTimeReplacesTheProducersTimes) {
  LogNode node({.message_timestamp_type = TimestampType::log_append_time});
  const Bytes old = node.batch_of({"a"}, {}, node.now() - 5h).bytes();
  const WallTime time = node.log().append_as_leader(old, LeaderEpoch(0))->log_append_time;
  EXPECT_EQ(time, node.now());
  EXPECT_TRUE(node.batches()[0].crc_matches());
  EXPECT_EQ(wire::RecordReader(node.batches()[0]).next()->timestamp, time);
}

TEST(LeaderAppend, MendsAMaxTimestampThatTheProducerLeftOut) {
  LogNode node;
  const wire::RecordBatch batch = node.batch_of({"a"});
  EXPECT_EQ(produce(node, with_field<layout::MaxTimestamp>(batch, -1)), ErrorCode::none);
  EXPECT_EQ(node.batches()[0].max_timestamp(), batch.max_timestamp());
  EXPECT_TRUE(node.batches()[0].crc_matches());
}

TEST(Idempotence, AnswersARetryOfTheLastFiveBatchesWithItsFirstOffsets) {
  LogNode node;
  for (int sequence = 0; sequence < 6; ++sequence) {
    produce(node, node.batch_of({"a"}, stamp(0, sequence)).bytes());
  }
  const auto retry =
      node.log().append_as_leader(node.batch_of({"a"}, stamp(0, 1)).bytes(), LeaderEpoch(0));
  EXPECT_TRUE(retry->duplicate);
  EXPECT_EQ(retry->first, Offset(1));
  EXPECT_EQ(produce(node, node.batch_of({"a"}, stamp(0, 0)).bytes()),
            ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(node.log().end_offset(), Offset(6));
}

TEST(Idempotence, FollowsSequencesAndEpochs) {
  LogNode node;
  const auto send = [&](std::int16_t epoch, std::int32_t sequence) {
    return produce(node, node.batch_of({"a", "b"}, stamp(epoch, sequence)).bytes());
  };
  EXPECT_EQ(send(1, INT32_MAX), ErrorCode::none) << "a stranger may start anywhere";
  EXPECT_EQ(send(1, 2), ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(send(1, 1), ErrorCode::none) << "sequences wrap";
  EXPECT_EQ(send(2, 3), ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(send(2, 0), ErrorCode::none);
  EXPECT_EQ(send(1, 3), ErrorCode::invalid_producer_epoch);

  node.machine().jump_clock(25h);
  node.log().enforce_retention(Offset(0));
  EXPECT_EQ(send(1, 3), ErrorCode::none) << "it has been idle for too long to be remembered";
}

TEST(FollowerAppend, StoresTheLeadersBytesAndIgnoresACutOffBatch) {
  LogNode leader;
  LogNode follower;
  const std::string large(200, 'b');
  leader.append({"a", large, "c"}, LeaderEpoch(2));
  Payload fetched = *leader.log().share({Offset(0), Offset(3), 1000});
  EXPECT_EQ(follower.log().append_as_follower(fetched.take(fetched.size() - 1)), ErrorCode::none);
  EXPECT_THAT(follower.values(), ElementsAre("a", large));
  EXPECT_EQ(follower.log().latest_epoch(), LeaderEpoch(2));
  EXPECT_EQ(follower.log().share({Offset(1), Offset(2)})->pieces()[0].data(),
            leader.log().share({Offset(1), Offset(2)})->pieces()[0].data());
}

TEST(FollowerAppend, RefusesDamageAndWhatItHasAlready) {
  LogNode leader;
  LogNode follower;
  leader.append({"a", "b"});
  Log& log = follower.log();
  EXPECT_EQ(log.append_as_follower(with_last_byte_flipped(leader.batches()[0].bytes())),
            ErrorCode::corrupt_message);
  EXPECT_EQ(log.append_as_follower(Bytes::copy_of(std::string(99, 'x'))),
            ErrorCode::corrupt_message);
  EXPECT_EQ(log.end_offset(), Offset(0));

  EXPECT_EQ(log.append_as_follower(leader.batches()[0].bytes()), ErrorCode::none);
  EXPECT_EQ(log.append_as_follower(leader.batches()[0].bytes()), ErrorCode::offset_out_of_range);
}

}  // namespace
}  // namespace faultline::log
