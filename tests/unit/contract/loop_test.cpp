#include "tests/unit/contract/contract.hpp"

namespace faultline {
namespace {

using testing::ElementsAre;

using ClockContract = Contract;
ON_RUNTIMES(ClockContract, "simulated", "real");

TEST_P(ClockContract, ACallbackRunsNoSoonerThanItsDelay) {
  const Instant start = clock().now();
  std::optional<Instant> ran;
  const Handle timer = clock().after(20ms, [&] { ran = clock().now(); });
  ASSERT_TRUE(world->run_until([&] { return ran.has_value(); }));
  EXPECT_GE(*ran - start, 20ms);
}

TEST_P(ClockContract, CallbacksRunByDeadlineAndThenInTheOrderSet) {
  std::string order;
  clock().after(forever, [&] { order += '!'; }).detach();
  for (const char name : {'a', 'b', 'c'}) clock().soon([&, name] { order += name; }).detach();
  for (const char name : {'d', 'e'}) clock().after(5ms, [&, name] { order += name; }).detach();
  EXPECT_EQ(order, "");
  ASSERT_TRUE(world->run_until([&] { return order.size() == 5; }));
  EXPECT_EQ(order, "abcde");
}

TEST_P(ClockContract, AnEarlierCallbackDoesNotWaitForALaterOne) {
  const Handle later = clock().after(1h, [] {});
  world->run_for(1ms);
  bool ran = false;
  const Handle earlier = clock().after(1ms, [&] { ran = true; });
  EXPECT_TRUE(world->run_until([&] { return ran; }));
}

TEST_P(ClockContract, DroppingAHandleCancelsEvenACallbackThatIsDue) {
  const auto captured = std::make_shared<int>();
  Handle second;
  const Handle first = clock().soon([&] { second.cancel(); });
  second = clock().soon([captured] { ADD_FAILURE() << "it ran"; });
  world->run_for(5ms);
  EXPECT_EQ(captured.use_count(), 1);
}

TEST_P(ClockContract, OneCallbackSurvivesAmongThousandsThatAreCancelled) {
  bool ran = false;
  const Handle kept = clock().after(5ms, [&] { ran = true; });
  for (int i = 0; i < 5000; ++i) clock().after(1ms, [] { ADD_FAILURE() << "it ran"; }).cancel();
  EXPECT_TRUE(world->run_until([&] { return ran; }));
}

TEST_P(ClockContract, NothingRunsAfterAnExit) {
  bool finished = false;
  const Handle first = clock().soon([&] {
    runtime().exit(ExitStatus::failed, "the disk is gone");
    finished = true;
  });
  const Handle second = clock().soon([] { ADD_FAILURE() << "it ran"; });
  world->run_for(5ms);
  EXPECT_TRUE(finished);
  ASSERT_TRUE(world->exit());
  EXPECT_EQ(world->exit()->status, ExitStatus::failed);
  EXPECT_EQ(world->exit()->reason, "the disk is gone");
}

using SideLoopContract = Contract;
ON_RUNTIMES(SideLoopContract, "simulated", "real");

TEST_P(SideLoopContract, TasksRunInTheOrderPostedBothWays) {
  const auto side = runtime().start_side_loop();
  std::vector<int> returned;
  std::vector<int> expected;
  for (int i = 0; i < 1000; ++i) {
    side->post_to_side([&, i] { side->post_to_main([&, i] { returned.push_back(i); }); });
    expected.push_back(i);
  }
  ASSERT_TRUE(world->run_until([&] { return returned.size() == expected.size(); }));
  EXPECT_EQ(returned, expected);
}

TEST_P(SideLoopContract, ItHasTimersAndSocketsOfItsOwn) {
  const auto listener = listen();
  const auto side = runtime().start_side_loop();
  std::optional<TestSocket> socket;
  side->post_to_side([&, port = listener->port()] {
    socket.emplace(side->runtime(), Endpoint{"127.0.0.1", port});
    side->runtime().clock().after(1ms, [&] { socket->send("alive"); }).detach();
  });
  EXPECT_TRUE(
      world->run_until([&] { return !accepted.empty() && accepted[0].received == "alive"; }));
  side->stop();
  socket.reset();
  EXPECT_TRUE(closes(accepted.at(0)));
}

TEST_P(SideLoopContract, AfterAStopNothingIsDeliveredEitherWay) {
  const auto side = runtime().start_side_loop();
  std::vector<int> delivered;
  side->post_to_side([&] {
    side->post_to_main([&] {
      delivered.push_back(1);
      side->stop();
      side->post_to_side([&] { delivered.push_back(3); });
    });
    side->post_to_main([&] { delivered.push_back(2); });
  });
  ASSERT_TRUE(world->run_until([&] { return !delivered.empty(); }));
  world->run_for(10ms);
  EXPECT_THAT(delivered, ElementsAre(1));
}

TEST_P(SideLoopContract, AnExitThereEndsTheProcess) {
  const auto side = runtime().start_side_loop();
  side->post_to_side([&] { side->runtime().exit(ExitStatus::failed, "from the side"); });
  ASSERT_TRUE(world->run_until([&] { return world->exit().has_value(); }));
  EXPECT_EQ(world->exit()->reason, "from the side");
}

}  // namespace
}  // namespace faultline
