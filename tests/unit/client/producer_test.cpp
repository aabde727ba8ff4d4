#include <gmock/gmock.h>

#include "tests/support/test_producer.hpp"

namespace faultline::client {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using wire::ApiKey;
using wire::ErrorCode;

constexpr FakeCluster::Treatment append_in_silence{.answer = false};
constexpr FakeCluster::Treatment drop_in_silence{.append = false, .answer = false};
constexpr FakeCluster::Treatment refuse(ErrorCode error) {
  return {.append = false, .error = error};
}

class Producing : public testing::Test {
 protected:
  /// A producer whose first record has been written, so that its batches may overlap.
  TestProducer& warmed_up() {
    TestProducer& made = warm_.emplace(cluster, settings);
    made.send_apart({"first"});
    return made;
  }

  FakeCluster cluster;
  FakePartition& log = cluster.partitions[0];
  ProducerSettings settings = cluster.settings<ProducerSettings>();

 private:
  std::optional<TestProducer> warm_;
};

TEST_F(Producing, RecordsWithinOneLingerShareABatchAndLearnTheirOffsets) {
  TestProducer& producer = warmed_up();
  producer.send("a");
  cluster.simulation.run_for(4ms);
  producer.send("b");
  EXPECT_THAT(log.values, ElementsAre("first"));
  cluster.simulation.run_for(4ms);
  EXPECT_EQ(log.batches.size(), 2);
  EXPECT_EQ(producer.outcomes[2].offset, Offset(2));
}

TEST_F(Producing, AFlushDoesNotLinger) {
  settings.linger = 1min;
  TestProducer producer(cluster, settings);
  producer.send("a");
  EXPECT_TRUE(producer.flush(20ms));
  EXPECT_THAT(log.values, ElementsAre("a"));
}

TEST_F(Producing, PartitionsOfOneLeaderShareRequestsUpToTheSizeLimit) {
  cluster.partitions.resize(6);
  settings.max_request_size = 1000;
  TestProducer producer(cluster, settings);
  for (int partition = 0; partition < 6; ++partition) {
    producer.send(std::string(250, 'x'), {.topic = "orders", .partition = partition});
  }
  ASSERT_TRUE(producer.flush());
  EXPECT_EQ(cluster.requests(ApiKey::produce), 2);
}

TEST_F(Producing, AKeyGoesWhereItsHashSays) {
  cluster.partitions.resize(10);
  TestProducer producer(cluster, settings);
  producer.send("a", {.topic = "orders", .key = as_bytes("abc")});
  ASSERT_TRUE(producer.flush());
  EXPECT_THAT(cluster.partitions[7].values, ElementsAre("a"));
}

TEST_F(Producing, CompressedBatchesGrowAsTheRatioIsLearned) {
  settings.compression_type = CompressionType::lz4;
  settings.batch_size = 2000;
  TestProducer producer(cluster, settings);
  for (int round = 0; round < 20; ++round) {
    for (int record = 0; record < 200; ++record) producer.send(std::string(100, 'x'));
    ASSERT_TRUE(producer.flush());
  }
  EXPECT_EQ(log.values.size(), 4000);
  EXPECT_EQ(log.batches.front().compression(), CompressionType::lz4);
  EXPECT_GT(log.batches.end()[-2].record_count(), 2 * log.batches.front().record_count());
}

TEST_F(Producing, WithAcksZeroARecordIsDoneOnceItIsOnTheSocket) {
  settings.acks = Acks::none;
  settings.enable_idempotence = false;
  TestProducer& producer = warmed_up();
  const auto partition = cluster.cut_client_off_from(1);
  producer.send("lost");
  EXPECT_TRUE(producer.flush(1ms));
  EXPECT_THAT(producer.failed(), IsEmpty());
  EXPECT_FALSE(producer.outcomes[1].offset.valid());
  EXPECT_THAT(log.values, ElementsAre("first"));
}

TEST_F(Producing, AFullBufferIsSentAtOnceAndTheCallerHearsOfRoom) {
  settings.batch_size = 200;
  settings.buffer_memory = 200;
  settings.linger = 1min;
  TestProducer producer(cluster, settings);
  const std::string value(100, 'x');
  producer.send(value);
  EXPECT_EQ(*producer.offer(value), Admission::buffer_full);
  ASSERT_TRUE(cluster.simulation.run_until([&] { return !log.values.empty(); }, 1s));
  const int reports = producer.progress_reports;
  cluster.simulation.run_for(10ms);
  EXPECT_EQ(producer.progress_reports, reports + 1);
  EXPECT_EQ(*producer.offer(value), Admission::accepted);
}

TEST_F(Producing, NoMoreThanMaxInFlightRequestsAreOut) {
  TestProducer& producer = warmed_up();
  cluster.script = {append_in_silence};
  producer.send_apart({"a", "b", "c", "d", "e", "f", "g"});
  EXPECT_THAT(log.values, ElementsAre("first", "a", "b", "c", "d", "e"));
}

TEST_F(Producing, ALostAnswerMakesADuplicateOnlyWithoutIdempotence) {
  for (const bool idempotent : {true, false}) {
    settings.enable_idempotence = idempotent;
    log = {};
    TestProducer producer(cluster, settings);
    cluster.script = {append_in_silence};
    producer.send("a");
    ASSERT_TRUE(producer.flush());
    EXPECT_EQ(log.values.size(), idempotent ? 1 : 2);
    EXPECT_THAT(producer.failed(), IsEmpty());
  }
}

TEST_F(Producing, RetriesKeepTheirOrderAcrossALeaderChange) {
  TestProducer& producer = warmed_up();
  cluster.script = {append_in_silence, drop_in_silence};
  producer.send_apart({"a", "b", "c"});
  log.move_to(BrokerId(2));
  cluster.broker(1).shut_down();
  producer.send_apart({"d"});
  ASSERT_TRUE(producer.flush(1s));
  EXPECT_THAT(log.values, ElementsAre("first", "a", "b", "c", "d"));
  EXPECT_THAT(producer.failed(), IsEmpty());
}

TEST_F(Producing, WithOneRequestInFlightANewLeaderWaitsForTheOldOnesAnswer) {
  settings.enable_idempotence = false;
  settings.max_in_flight_requests_per_connection = 1;
  settings.metadata_max_age = 1s;
  TestProducer& producer = warmed_up();
  cluster.script = {drop_in_silence};
  producer.send_apart({"a", "b"});
  log.move_to(BrokerId(2));
  ASSERT_TRUE(producer.flush());
  EXPECT_THAT(log.values, ElementsAre("first", "a", "b"));
}

TEST_F(Producing, ASecondBatchCannotOvertakeTheFirstAtALeaderThatKnowsNoProducer) {
  TestProducer producer(cluster, settings);
  cluster.script = {refuse(ErrorCode::not_leader_or_follower)};
  const std::string a(settings.batch_size, 'a');
  producer.send(a);
  producer.send("b");
  ASSERT_TRUE(producer.flush());
  EXPECT_THAT(log.values, ElementsAre(a, "b"));
}

TEST_F(Producing, AnErrorIsFinalWhenItIsNotRetriableOrRetriesRunOut) {
  settings.retries = 2;
  TestProducer& producer = warmed_up();
  cluster.script.assign(3, refuse(ErrorCode::not_enough_replicas));
  cluster.script.push_back(refuse(ErrorCode::invalid_record));
  for (const char* value : {"a", "b", "c"}) {
    producer.send(value);
    ASSERT_TRUE(producer.flush());
  }
  EXPECT_EQ(producer.outcomes[1].error, ErrorCode::not_enough_replicas);
  EXPECT_EQ(producer.outcomes[2].error, ErrorCode::invalid_record);
  EXPECT_THAT(log.values, ElementsAre("first", "c"));
}

TEST_F(Producing, AfterAnExpiryTheNextBatchStartsANewEpoch) {
  TestProducer& producer = warmed_up();
  cluster.treat = [](const auto&) { return drop_in_silence; };
  producer.send("expires");
  EXPECT_FALSE(producer.flush(settings.delivery_timeout - 1s));
  EXPECT_TRUE(producer.flush(2s));
  EXPECT_EQ(producer.outcomes[1].error, ErrorCode::request_timed_out);

  cluster.treat = [](const auto&) { return FakeCluster::Treatment(); };
  producer.send("next");
  ASSERT_TRUE(producer.flush());
  EXPECT_THAT(log.values, ElementsAre("first", "next"));
  EXPECT_EQ(log.batches.back().producer().epoch, ProducerEpoch(1));
}

TEST_F(Producing, ALeaderThatLostTheProducerGetsTheBatchUnderANewEpoch) {
  TestProducer& producer = warmed_up();
  cluster.script = {refuse(ErrorCode::unknown_producer_id)};
  producer.send_apart({"a", "b"});
  ASSERT_TRUE(producer.flush());
  EXPECT_THAT(log.values, ElementsAre("first", "a", "b"));
  EXPECT_EQ(log.batches.back().producer().epoch, ProducerEpoch(1));
}

TEST_F(Producing, ABatchInDoubtFailsRatherThanGoUnderANewEpoch) {
  TestProducer& producer = warmed_up();
  cluster.script = {append_in_silence, refuse(ErrorCode::unknown_producer_id)};
  producer.send("in doubt");
  ASSERT_TRUE(producer.flush());
  producer.send_apart({"next"});
  EXPECT_THAT(producer.failed(), ElementsAre("in doubt"));
  EXPECT_THAT(log.values, ElementsAre("first", "in doubt", "next"));
}

TEST_F(Producing, ABatchThatIsTooLargeIsSplitUntilOnlyTheCulpritFails) {
  TestProducer& producer = warmed_up();
  cluster.treat = [](const wire::RecordBatch& batch) {
    return batch.size() > 500 ? refuse(ErrorCode::message_too_large) : FakeCluster::Treatment();
  };
  const std::string large(500, 'x');
  for (const std::string& value : {"a"s, "b"s, large, "c"s, "d"s}) producer.send(value);
  ASSERT_TRUE(producer.flush());
  EXPECT_THAT(log.values, ElementsAre("first", "a", "b", "c", "d"));
  EXPECT_THAT(producer.failed(), ElementsAre(large));
}

TEST_F(Producing, WithoutAnIdRecordsWaitOrFailAsTheErrorSays) {
  ErrorCode error = ErrorCode::coordinator_load_in_progress;
  for (FakeBroker& broker : cluster.brokers()) {
    broker.on<wire::InitProducerIdRequest>(
        [&](const auto&) { return wire::InitProducerIdResponse{.error_code = error}; });
  }
  TestProducer producer(cluster, settings);
  producer.send("a");
  EXPECT_FALSE(producer.flush(10s));
  error = ErrorCode::cluster_authorization_failed;
  EXPECT_TRUE(producer.flush(2s));
  EXPECT_EQ(producer.outcomes[0].error, error);
}

TEST_F(Producing, CloseFailsWhatIsLeftAfterItsTimeOut) {
  TestProducer& producer = warmed_up();
  const auto partition = cluster.cut_client_off_from(1);
  producer.send("stuck");
  bool closed = false;
  const Handle closing = producer.producer.close(2s, [&] { closed = true; });
  EXPECT_TRUE(cluster.simulation.run_until([&] { return closed; }, 3s));
  EXPECT_THAT(producer.failed(), ElementsAre("stuck"));
}

TEST_F(Producing, AnIdleProducerCostsNothing) {
  warmed_up();
  const auto events = cluster.simulation.events();
  cluster.simulation.run_for(4min);
  EXPECT_LT(cluster.simulation.events() - events, 20);
}

}  // namespace
}  // namespace faultline::client
