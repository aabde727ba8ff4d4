#include "core/client/producer/accumulator.hpp"

#include <gmock/gmock.h>

namespace faultline::client {
namespace {

TEST(Partitioner, HashesAsKafkaDoes) {
  EXPECT_EQ(murmur2(as_bytes("21")), -973932308);
  EXPECT_EQ(murmur2(as_bytes("foobar")), -790332482);
  EXPECT_EQ(murmur2(as_bytes("a-little-bit-long-string")), -985981536);
  EXPECT_EQ(murmur2(as_bytes("a-little-bit-longer-string")), -1486304829);
  EXPECT_EQ(murmur2(as_bytes("lkjh234lh9fiuh90y23oiuhsafujhadof229phr9h19h89h8")), -58897971);
  EXPECT_EQ(murmur2(as_bytes("abc")), 479470107);
  EXPECT_EQ(partition_for_key(as_bytes("21"), 1000), 340);
}

TEST(Partitioner, ShunsPartitionsWithNoLeaderOrALongBacklog) {
  const TopicView topic{.leaders = {{BrokerId(1)}, {}, {BrokerId(2)}}};
  StickyPartitioner sticky(100);
  Random random(1);
  std::array<int, 3> chosen{};
  for (int move = 0; move < 1000; ++move) {
    sticky.move(topic, [](std::int32_t partition) { return partition == 2 ? 8 : 0; }, random);
    ++chosen.at(sticky.partition());
  }
  EXPECT_EQ(chosen[1], 0);
  EXPECT_NEAR(chosen[2], 100, 30);
}

TEST(Sequencer, WrapsAroundAndStartsOverInANewEpoch) {
  const ProducerId id(7);
  Sequencer sequencer;
  EXPECT_EQ(sequencer.stamp(id, INT32_MAX).base_sequence, 0);
  EXPECT_EQ(sequencer.stamp(id, 3).base_sequence, INT32_MAX);
  EXPECT_EQ(sequencer.stamp(id, 1).base_sequence, 2);
  sequencer.bump_epoch();
  EXPECT_EQ(sequencer.stamp(id, 1), (wire::ProducerStamp{id, ProducerEpoch(1), 0}));
}

TEST(Sequencer, NeedsANewIdOnceItsEpochsAreUsedUp) {
  Sequencer sequencer;
  EXPECT_TRUE(sequencer.needs_new_id(ProducerId()));
  sequencer.stamp(ProducerId(7), 1);
  for (int bump = 0; bump < INT16_MAX; ++bump) sequencer.bump_epoch();
  EXPECT_FALSE(sequencer.needs_new_id(ProducerId(7)));
  sequencer.bump_epoch();
  EXPECT_TRUE(sequencer.needs_new_id(ProducerId(7)));
  EXPECT_EQ(sequencer.stamp(ProducerId(8), 1),
            (wire::ProducerStamp{ProducerId(8), ProducerEpoch(0), 0}));
}

class Accumulation : public testing::Test {
 protected:
  Accumulation() {
    settings.batch_size = 1000;
    settings.buffer_memory = 3000;
  }

  Result<Accumulator::Appended, wire::ErrorCode> append(std::size_t size,
                                                        std::optional<std::int32_t> partition = 0) {
    const std::string value(size, 'x');
    const ProducerRecord record{.topic = "orders",
                                .partition = partition,
                                .value = as_bytes(value),
                                .timestamp = WallTime()};
    return accumulator.append(record, topic, now, random);
  }

  ProducerSettings settings;
  TopicView topic{.leaders = std::vector<Leader>(50, {BrokerId(1)})};
  Accumulator accumulator{settings};
  const Instant now{1s};
  Random random{1};
};

TEST_F(Accumulation, ABatchLingersUntilTheNextRecordDoesNotFit) {
  const PartitionQueue& queue = *append(400)->stirred;
  EXPECT_EQ(append(400)->stirred, nullptr);
  EXPECT_EQ(queue.due_at(true), now + settings.linger);
  EXPECT_EQ(append(400)->stirred, &queue);
  EXPECT_EQ(queue.due_at(true), now);
  EXPECT_EQ(queue.backlog(), 2);
}

TEST_F(Accumulation, EachBatchHoldsAWholeBatchSizeOfTheBufferUntilItEnds) {
  for (const int partition : {0, 1, 2})
    EXPECT_EQ(append(1, partition)->admission, Admission::accepted);
  EXPECT_EQ(append(1, 3)->admission, Admission::buffer_full);
  EXPECT_EQ(append(1, 2)->admission, Admission::accepted);
  accumulator.give_up(now, wire::ErrorCode::request_timed_out);
  EXPECT_EQ(accumulator.take_finished().size(), 3);
  EXPECT_EQ(append(1, 3)->admission, Admission::accepted);
}

TEST_F(Accumulation, ARecordMayExceedBatchSizeButNotARequestOrTheBuffer) {
  EXPECT_EQ(append(3000).error(), wire::ErrorCode::message_too_large);
  EXPECT_EQ(append(2000)->admission, Admission::accepted);
  settings.max_request_size = 500;
  EXPECT_EQ(append(500).error(), wire::ErrorCode::message_too_large);
}

TEST_F(Accumulation, RecordsWithoutAKeyStickToOnePartitionForAboutABatch) {
  settings.buffer_memory = 1 << 20;
  const PartitionQueue* first = append(100, std::nullopt)->stirred;
  int records = 1;
  for (const PartitionQueue* stirred = first; stirred == nullptr || stirred == first; ++records) {
    stirred = append(100, std::nullopt)->stirred;
  }
  EXPECT_THAT(records, testing::AllOf(testing::Gt(8), testing::Le(20)));
}

TEST_F(Accumulation, APartitionThatIsNotKnownWaitsButABadTopicFails) {
  EXPECT_EQ(append(1, 50)->admission, Admission::no_metadata);
  topic.error = wire::ErrorCode::invalid_topic_exception;
  EXPECT_EQ(append(1).error(), wire::ErrorCode::invalid_topic_exception);
}

}  // namespace
}  // namespace faultline::client
