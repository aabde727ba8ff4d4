#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/support/test_producer.hpp"

namespace faultline::client {
namespace {

using wire::ErrorCode;

/// Leaders that refuse, append without saying so, and move; and a network that holds requests back
/// until long after the producer has given up on them.
class Mischief {
 public:
  explicit Mischief(FakeCluster& cluster)
      : cluster_(cluster), random_(cluster.simulation.random("mischief")) {
    cluster.treat = [this](const auto& /*batch*/) { return treatment(); };
  }
  ~Mischief() {
    cluster_.treat = [](const auto& /*batch*/) { return FakeCluster::Treatment(); };
  }

  void step() {
    const auto broker = static_cast<std::int32_t>(1 + random_.below(3));
    if (random_.chance(0.02)) {
      cluster_.partitions[random_.below(cluster_.partitions.size())].move_to(BrokerId(broker));
    }
    if (random_.chance(0.01)) partition_ = cluster_.cut_client_off_from(broker);
    if (random_.chance(0.03)) partition_.heal();
    cluster_.simulation.run_for(random_.between(0ms, random_.chance(0.2) ? 100ms : 1ms));
  }

 private:
  FakeCluster::Treatment treatment() {
    constexpr std::array<FakeCluster::Treatment, 8> mishaps{{
        {.append = true, .answer = false},
        {.append = false, .answer = false},
        {.append = true, .error = ErrorCode::not_enough_replicas_after_append},
        {.append = true, .error = ErrorCode::not_leader_or_follower},
        {.append = true, .error = ErrorCode::unknown_server_error},
        {.append = false, .error = ErrorCode::not_enough_replicas},
        {.append = false, .error = ErrorCode::message_too_large},
        {.append = false, .error = ErrorCode::unknown_producer_id},
    }};
    return random_.chance(0.1) ? mishaps[random_.below(mishaps.size())] : FakeCluster::Treatment();
  }

  FakeCluster& cluster_;
  Random random_;
  sim::Fault partition_;
};

RC_GTEST_PROP(Idempotence, NoRecordIsDuplicatedReorderedOrMisreported, (std::uint64_t seed)) {
  FakeCluster cluster(2, seed);
  auto settings = cluster.settings<ProducerSettings>();
  settings.batch_size = 100;
  settings.request_timeout = 200ms;
  settings.delivery_timeout = *rc::gen::element<Duration>(300ms, 1s, 1min);
  settings.retry_backoff = 5ms;
  settings.retry_backoff_max = 50ms;
  TestProducer producer(cluster, settings);

  int sent = 0;
  for (Mischief mischief(cluster); sent < 300; mischief.step())
    producer.send(std::to_string(sent++));
  RC_ASSERT(producer.flush());
  cluster.simulation.run_for(1min);
  for (const std::int32_t partition : {0, 1}) {
    producer.send(std::to_string(sent++), {.topic = "orders", .partition = partition});
    RC_ASSERT(producer.flush());
    RC_ASSERT(producer.outcomes.back().offset.valid());
  }

  for (const FakePartition& partition : cluster.partitions) {
    int previous = -1;
    for (const std::string& value : partition.values) {
      const int number = std::stoi(value);
      RC_ASSERT(number > previous);
      previous = number;
    }
  }
  for (const TestProducer::Outcome& outcome : producer.outcomes) {
    RC_ASSERT(outcome.reports == 1);
    if (outcome.error != ErrorCode::none) continue;
    RC_ASSERT(cluster.partitions[outcome.partition].values.at(outcome.offset.value) ==
              outcome.value);
  }
}

}  // namespace
}  // namespace faultline::client
