#include "core/runtime/timer.hpp"

#include <gmock/gmock.h>

#include "core/runtime/retry.hpp"
#include "tests/support/simulated_node.hpp"

namespace faultline {
namespace {

using testing::ElementsAre;

struct TimerTest : testing::Test {
  SimulatedNode node;
  std::vector<Duration> expiries;
  Timer timer{node.runtime().clock(), [this] { expiries.push_back(node.simulation().now()); }};
};

TEST_F(TimerTest, ExpiresOnceAtItsLatestDeadline) {
  timer.start(5s);
  timer.start(2s);
  timer.start(3s);
  node.run_for(1min);
  EXPECT_THAT(expiries, ElementsAre(3s));
  EXPECT_FALSE(timer.running());
}

TEST_F(TimerTest, DoesNotExpireOnceStopped) {
  timer.start(1s);
  timer.stop();
  node.run_for(1min);
  EXPECT_THAT(expiries, ElementsAre());
}

TEST_F(TimerTest, ExpireByKeepsTheEarlierDeadline) {
  const Instant now = node.runtime().clock().now();
  for (const Duration delay : {3s, 2s, 4s}) timer.expire_by(now + delay);
  node.run_for(1min);
  EXPECT_THAT(expiries, ElementsAre(2s));
}

TEST_F(TimerTest, CostsOneEventAPeriodHoweverOftenItIsRenewed) {
  for (int renewal = 0; renewal < 1000; ++renewal) {
    timer.start(1s);
    node.run_for(10ms);
  }
  EXPECT_THAT(expiries, ElementsAre());
  EXPECT_LE(node.simulation().events(), 11U);
}

TEST_F(TimerTest, MayBeDestroyedByItsOwnExpiry) {
  std::unique_ptr<Timer> doomed;
  std::string seen;
  doomed = std::make_unique<Timer>(node.runtime().clock(), [&, text = std::string(100, 'x')] {
    doomed.reset();
    seen = text;
  });
  doomed->start(1s);
  node.run_for(1s);
  EXPECT_EQ(seen, std::string(100, 'x'));
}

TEST(Retry, BacksOffUpToItsLongestPauseUntilItIsReset) {
  SimulatedNode node;
  int attempts = 0;
  Retry retry(node.runtime(), {.first = 1s, .longest = 4s}, [&] { ++attempts; });
  const auto seconds_to_next_attempt = [&] {
    const Duration start = node.simulation().now();
    retry.later();
    retry.later();
    node.run_until([&] { return !retry.waiting(); });
    return to_seconds(node.simulation().now() - start);
  };
  for (const double pause : {1, 2, 4, 4}) EXPECT_NEAR(seconds_to_next_attempt(), pause, pause / 5);

  retry.later();
  retry.reset();
  node.run_for(1min);
  EXPECT_EQ(attempts, 4);
  EXPECT_NEAR(seconds_to_next_attempt(), 1, 0.2);
}

}  // namespace
}  // namespace faultline
