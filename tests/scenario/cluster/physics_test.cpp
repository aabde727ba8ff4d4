// What any model of Kafka has to get right, whatever its costs are.

#include <gmock/gmock.h>

#include <set>

#include "scenarios/cluster/run.hpp"
#include "scenarios/model/load.hpp"
#include "scenarios/model/text_file.hpp"

namespace faultline::scenario {
namespace {

/// So light a load that no record waits for another, on a network without jitter.
constexpr std::string_view trickle = R"({
  "duration": "2s",
  "cluster": {"zookeepers": 1, "network": {"latency": "2ms", "jitter": "0ms"},
              "config": {"offsets.topic.num.partitions": 1}},
  "topics": {"orders": {"replication_factor": 3}},
  "producers": {"app": {"rate": 10, "config": {"linger.ms": 0}}}})";

RunResult measure(std::string_view text, const std::vector<std::string>& overrides,
                  const RunOptions& options = {}) {
  const auto loaded = load(text, "physics", overrides);
  if (!loaded) throw std::invalid_argument(loaded.error().message);
  RunResult result = run(loaded->scenario, 1, options);
  EXPECT_TRUE(result.passed()) << result.violations[0].message;
  return result;
}

/// Notes which consumers get any record, and each latency exactly, where a histogram rounds.
struct Onlooker final : HistorySink {
  void poll(Duration, RecordId, std::string_view, std::string_view consumer,
            const RecordPlace&) override {
    readers.emplace(consumer);
  }
  void send(Duration at, RecordId, std::string_view, std::int64_t, std::string_view, KeyNumber,
            bool) override {
    sent.push_back(at);
  }
  void ack(Duration at, RecordId id, const RecordPlace&) override {
    latencies.insert(at - sent.at(id.value));
  }
  void forward(Duration, RecordId, RecordId, const RecordPlace&) override {}
  void transaction(Duration, std::string_view, Transaction::Stage) override {}
  void fail(Duration, RecordId, const RecordPlace&, std::string_view) override {}
  void commit(Duration, std::string_view, const RecordPlace&) override {}
  void final_start(const RecordPlace&) override {}
  void final_record(RecordId, const RecordPlace&, Fate) override {}

  std::set<std::string> readers;
  std::vector<Duration> sent;
  std::multiset<Duration> latencies;
};

Duration usual_latency(const std::vector<std::string>& overrides) {
  Onlooker onlooker;
  measure(trickle, overrides, {.history = &onlooker});
  return *std::next(onlooker.latencies.begin(), std::ssize(onlooker.latencies) / 2);
}

RunResult saturate(std::vector<std::string> overrides) {
  overrides.insert(overrides.begin(), "duration=2s");
  return measure(*read_text_file("scenarios/library/saturate.json"), overrides);
}

double megabytes_per_s(const RunResult& result) {
  return result.totals.throughput.bytes_per_s() / 1e6;
}

TEST(Physics, SaturateStaysUnderTheLimitsInItsCommentAndReachesSeventyPerCent) {
  const std::tuple<int, int, double> ceilings[] = {
      {6, 1, 37.5}, {6, 3, 12.5}, {1, 1, 12.5}, {1, 3, 6.25}};
  for (const auto& [partitions, replicas, ceiling] : ceilings) {
    SCOPED_TRACE(fmt::format("{} x {}", partitions, replicas));
    const RunResult result = saturate(
        {fmt::format("partitions={}", partitions), fmt::format("replication_factor={}", replicas)});
    EXPECT_LT(megabytes_per_s(result), ceiling);
    EXPECT_GE(megabytes_per_s(result), 0.7 * ceiling);
    EXPECT_THAT(result.usage.loads.at(0).resource,
                testing::AnyOf(Resource::network_in, Resource::network_out));
  }
}

TEST(Physics, AcksAllCostsAtLeastOneMoreRoundTripThanAcksOne) {
  const Duration round_trip = 4ms;
  const Duration leader_only = usual_latency({"acks=1"});
  EXPECT_GE(leader_only, round_trip);
  EXPECT_GE(usual_latency({"acks=all"}) - leader_only, round_trip);
}

TEST(Physics, ASyncOnEveryWriteAddsAtLeastTheDisksLatency) {
  for (const std::string acks : {"acks=1", "acks=all"}) {
    const std::string disk = "cluster.disk.sync_latency=10ms";
    EXPECT_GE(usual_latency({acks, disk, "flush.messages=1"}) - usual_latency({acks, disk}), 10ms)
        << acks;
  }
}

TEST(Physics, ConsumersBeyondThePartitionCountSitIdle) {
  const auto with_consumers = [](int consumers, Onlooker& onlooker) {
    return measure(
        trickle,
        {"partitions=3", "producers.app.rate=600", "producers.app.keys=1000",
         fmt::format(R"(groups={{"g": {{"consumers": {}, "process_time": "10ms"}}}})", consumers)},
        {.history = &onlooker});
  };
  Onlooker of_two;
  Onlooker of_three;
  Onlooker of_six;
  const Duration two = with_consumers(2, of_two).totals.end_to_end.max;
  const Duration three = with_consumers(3, of_three).totals.end_to_end.max;
  const Duration six = with_consumers(6, of_six).totals.end_to_end.max;
  EXPECT_EQ(of_six.readers.size(), 3U);
  EXPECT_LT(three, two * 3 / 4);
  EXPECT_GT(six, three * 9 / 10);
}

TEST(Physics, BatchingRaisesTheCeiling) {
  const auto with_batches_of = [](const std::string& bytes) {
    return megabytes_per_s(
        saturate({"duration=500ms", "partitions=1", "producers.app.count=1",
                  "producers.app.size=100", "batch.size=" + bytes, "buffer.memory=200000"}));
  };
  EXPECT_GT(with_batches_of("16384"), 3 * with_batches_of("0"));
}

TEST(Physics, CompressionRaisesTheCeilingIfValuesCompress) {
  const auto with_lz4 = [](const std::string& compressibility) {
    return megabytes_per_s(saturate({"partitions=1", "producers.app.config.compression.type=lz4",
                                     "producers.app.compressibility=" + compressibility}));
  };
  EXPECT_GT(with_lz4("0.5"), 1.4 * 6.25);
  EXPECT_LT(with_lz4("0"), 6.25);
}

TEST(AckLatency, CountsFromWhenARecordWasDueSoAStalledProducerHidesNothing) {
  // Records that fall due in the pause are handed over only after it, and are then quick.
  const RunResult result =
      measure(trickle,
              {"duration=10s", "producers.app.rate=100",
               R"(faults=[{"at": "1s", "for": "8s", "kind": "pause", "target": "producer:app"}])"});
  EXPECT_EQ(result.totals.records.acked, 1000);
  EXPECT_GE(result.totals.ack_latency.max, 8s - 10ms);
  EXPECT_NEAR(to_seconds(result.totals.ack_latency.p50), 3, 0.1);
  EXPECT_LT(result.steady.ack_latency.max, 20ms);
}

TEST(VariedWorkload, IsVerifiedAndItsBytesAreThoseThatWereWritten) {
  const RunResult result = measure(
      trickle,
      {"replication_factor=1", R"(groups={"g": {}})", "producers.app.keys=50",
       "producers.app.key_skew=1", "producers.app.tombstones=0.2", "producers.app.arrivals=poisson",
       R"(producers.app.size=[10, {"min": "10kB", "max": "30kB"}])", "producers.app.stop=1.9s",
       R"(producers.app.rate=[{"at": "0s", "rate": 400, "over": "1s"}])"});
  EXPECT_NEAR(static_cast<double>(result.totals.records.consumed), 560, 80);
  const auto written = static_cast<double>(result.usage.disk_bytes);
  EXPECT_NEAR(static_cast<double>(result.totals.throughput.bytes), written, written / 50);
}

TEST(VariedWorkload, AHotKeyMakesOnePartitionTheCeiling) {
  const std::vector<std::string> keyed = {"replication_factor=1", "duration=1s",
                                          "producers.app.keys=1000"};
  std::vector<std::string> skewed = keyed;
  skewed.emplace_back("producers.app.key_skew=3");
  EXPECT_LT(megabytes_per_s(saturate(skewed)), 0.6 * megabytes_per_s(saturate(keyed)));
}

}  // namespace
}  // namespace faultline::scenario
