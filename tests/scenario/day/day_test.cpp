#include <malloc.h>

#include <iostream>

#include "scenarios/model/load.hpp"
#include "scenarios/workload/application.hpp"
#include "tests/support/noted_history.hpp"
#include "tests/support/test_cluster.hpp"

namespace faultline::scenario {
namespace {

// What the brokers remember of clients that have gone expires within hours, so that a day shows it.
// An active segment is never compacted, and new ids would take days to fill fifty of them.
constexpr std::string_view light_load = R"({
  "cluster": {"config": {
    "log.segment.bytes": 1048576, "offsets.topic.segment.bytes": 1048576,
    "transaction.state.log.segment.bytes": 1048576, "log.retention.hours": 1,
    "transaction.state.log.num.partitions": 2,
    "producer.id.expiration.ms": 3600000, "transactional.id.expiration.ms": 3600000}},
  "topics": {"orders": {}, "receipts": {}},
  "producers": {
    "plain": {"topic": "orders", "count": 72, "rate": 0.1, "size": 500},
    "transactional": {"topic": "orders", "count": 72, "rate": 0.5, "size": 500, "aborts": 0.2,
                      "config": {"transactional.id": "app"}}},
  "pipelines": {"invoicing": {"from": "orders", "to": "receipts", "exactly_once": true, "size": 500}},
  "groups": {"billing": {"topics": ["receipts"],
                         "config": {"isolation.level": "read_committed", "auto.commit.interval.ms": 1000}}}
})";

/// Keeps nothing that grows.
struct CountingHistory final : NotedHistory {
  RecordId sent(ProducerLife, KeyNumber, Duration) override { return RecordId(sends++); }
  void acknowledged(RecordId, std::int32_t, Offset) override {}
  void failed(RecordId, std::int32_t, std::string_view) override {}
  void transaction_ended(ProducerLife, bool) override { ++transactions; }
  void polled(ConsumerLife, const TopicPartition&, Offset, const RecordContent&) override {
    ++reads;
    notes.clear();
  }

  std::int64_t sends = 0;
  std::int64_t transactions = 0;
  std::int64_t reads = 0;
};

struct Size {
  std::size_t bytes = 0;
  std::size_t files = 0;
};

/// Logs grow until a segment is compacted or deleted, each at its own pace. So a log counts at its
/// largest, and the heap by its mean.
class Footprint {
 public:
  void measure(TestCluster& cluster) {
    for (const int broker : {1, 2, 3}) {
      const sim::Machine& machine = cluster.machine(BrokerId(broker));
      for (const std::string& log : machine.list_files("/data")) {
        if (log.starts_with("__")) measure_log(machine, "/data/" + log, peaks_[{broker, log}]);
      }
    }
    const struct mallinfo2 heap = mallinfo2();
    heap_sum_ += heap.uordblks + heap.hblkhd;
    ++samples_;
  }

  /// Of the whole process, and so of the brokers, the clients and the simulated disks.
  std::size_t heap_bytes() const { return heap_sum_ / samples_; }
  /// The bytes of all their logs, and the files of the log that has most.
  Size internal_topics() const {
    Size total;
    for (const auto& [log, peak] : peaks_)
      total = {total.bytes + peak.bytes, std::max(total.files, peak.files)};
    return total;
  }

 private:
  static void measure_log(const sim::Machine& machine, const std::string& path, Size& peak) {
    const std::vector<std::string> files = machine.list_files(path);
    std::size_t bytes = 0;
    for (const std::string& file : files)
      bytes += machine.read_file(fmt::format("{}/{}", path, file))->size();
    peak = {std::max(peak.bytes, bytes), std::max(peak.files, files.size())};
  }

  std::map<std::pair<int, std::string>, Size> peaks_;
  std::size_t heap_sum_ = 0;
  std::size_t samples_ = 0;
};

TEST(ADay, OfCommitsAndTransactionsLeavesTheBrokersNoLargerThanItsFirstHalf) {
  const Scenario scenario = load(light_load, "day")->scenario;
  TestCluster cluster(3, scenario.cluster.broker);
  for (const TopicSpec& topic : scenario.topics) cluster.create_partition({}, topic.name);
  SimulatedNode clients(cluster.simulation(), "clients");
  CountingHistory history;
  Launch launch{.bootstrap_servers = {{"broker-1", 9092}}};

  std::vector<std::unique_ptr<Application>> readers;
  for (const GroupSpec& group : scenario.groups) {
    readers.push_back(start_consumer(clients.runtime(), group, launch, history));
  }
  std::array<Footprint, 2> halves;
  constexpr Duration shift = 20min;
  constexpr Duration time_to_fill_a_segment = 4h;
  for (Duration elapsed{}; elapsed < 24h; elapsed += shift, ++launch.instance) {
    // Each shift's producers have new ids, and crash at its end.
    std::vector<std::unique_ptr<Application>> writers;
    for (const ProducerSpec& producer : scenario.producers) {
      writers.push_back(start_producer(clients.runtime(), producer, shift, launch, history));
      writers.back()->go(0s);
    }
    for (Duration left = shift; left > 0s; left -= 1min) {
      cluster.run_for(1min);
      if (elapsed >= time_to_fill_a_segment) halves.at(elapsed / 12h).measure(cluster);
    }
  }

  EXPECT_GT(history.transactions, 70'000);
  EXPECT_GT(history.reads, 80'000);
  for (const Footprint& half : halves) {
    std::cout << fmt::format("heap {} B; internal topics {} B, up to {} files a log\n",
                             half.heap_bytes(), half.internal_topics().bytes,
                             half.internal_topics().files);
  }
  const auto& [first, second] = halves;
  const auto about = [](std::size_t figure) { return figure + figure / 20; };
  EXPECT_LE(second.heap_bytes(), about(first.heap_bytes()));
  EXPECT_LE(second.internal_topics().bytes, about(first.internal_topics().bytes));
  // Two compacted segments, one that has just rolled and the active one, with three files each.
  constexpr std::size_t segment_files = 12;
  constexpr std::size_t other_files = 6;
  EXPECT_LE(second.internal_topics().files, segment_files + other_files);
}

}  // namespace
}  // namespace faultline::scenario
