// Building, running, hunting and shrinking a scenario, through the public headers alone.

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <csignal>
#include <sstream>

#include "tests/support/scripted_process.hpp"

namespace {

using namespace faultline;
using namespace faultline::test;
using namespace std::chrono_literals;
using testing::HasSubstr;

const HuntOptions briefly{.seeds = 3, .repro_directory = "", .jobs = 1};

auto refuses(const std::string& words) {
  return testing::ThrowsMessage<BadScenario>(HasSubstr(words));
}

/// Fails once its process has had a second life.
Scenario fragile() {
  return with_script([](Script& app) { app.context.note("start"); })
      .check("one life", [](const Outcome& outcome) {
        if (outcome.notes().size() > 1) outcome.fail("it started again");
      });
}

TEST(Scenario, NamesItsMistakes) {
  EXPECT_THAT([] { Scenario::built_in("leader-crush"); }, refuses("leader-crash"));
  EXPECT_THAT([] { Scenario::load("no-such.json"); }, refuses("no-such.json"));
  EXPECT_THAT([] { Scenario::parse("{"); }, refuses("scenario: "));
  EXPECT_THAT([] { Scenario("empty").run(); }, refuses("at least one topic"));
  EXPECT_THAT([] { fragile().fault({1s, "kil", "brokers"}).run(); }, refuses(R"("kill")"));
  EXPECT_THAT([] { fragile().instances("ap", 2); }, refuses("unknown process"));
  EXPECT_THAT([] { Scenario::parse(fragile().json()).run(); }, refuses(R"("app" has no code)"));
  EXPECT_THAT([] { fragile().hunt({.seeds = 0}); }, refuses("seeds: "));
}

TEST(Scenario, RepeatsFromItsSeedWithOrWithoutALog) {
  const Scenario scenario = with_script([](Script& app) {
    app.context.log("hello");
    app.context.note(std::to_string(app.context.random(UINT64_MAX)));
  });
  std::ostringstream log;
  const RunReport first = scenario.run({.seed = 7, .log = &log, .log_node = "app-1"});
  const RunReport second = scenario.run({.seed = 7});
  EXPECT_EQ(first.trace_hash, second.trace_hash);
  EXPECT_EQ(first.notes, second.notes);
  EXPECT_NE(said(first), said(scenario.run({.seed = 8})));
  EXPECT_THAT(log.str(), testing::AllOf(HasSubstr("hello"), Not(HasSubstr("broker-1  "))));
}

TEST(Scenario, GetsTheBuiltInChecks) {
  const RunReport report = Scenario::built_in("acks-one").set("expect", "null").run();
  ASSERT_FALSE(report.passed());
  EXPECT_EQ(report.violations.front().check, "durability");
}

TEST(Shrinking, LeavesTheOneFaultThatMatters) {
  const HuntReport report = fragile()
                                .fault({1s, "pause", "broker-1", 1s})
                                .fault({2s, "kill", "process:app", 1s})
                                .fault({3s, "slow-network", "brokers", 1s, {{"latency", "5ms"}}})
                                .shrink(1, briefly);
  ASSERT_EQ(report.failures.size(), 1U) << report;
  EXPECT_EQ(report.failures[0].faults_before, 3U);
  EXPECT_EQ(report.failures[0].faults_after, 1U);
  EXPECT_THAT(report.failures[0].repro, HasSubstr("process:app"));
}

TEST(Hunt, OutlivesAProcessThatCrashesTheProgram) {
  const HuntReport report = with_script([](Script&) { std::raise(SIGKILL); }).hunt(briefly);
  ASSERT_FALSE(report.passed());
  EXPECT_THAT(report.text, HasSubstr("signal 9"));
  EXPECT_THAT(report.text, HasSubstr("Look at your processes and checks first"));
}

TEST(Hunt, CatchesAProcessThatDoesNotRepeat) {
  HuntOptions options = briefly;
  options.recheck = 1;
  int lives = 0;
  const HuntReport report =
      with_script([&](Script& app) { app.context.after(++lives * 1ms, [] {}); }).hunt(options);
  ASSERT_FALSE(report.passed());
  EXPECT_THAT(report.text, HasSubstr("A seed has to repeat"));
}

/// Copies the offsets of "orders" to "copies", and commits its own in the transaction or after it.
class Copier : public Application {
 public:
  Copier(Context& context, bool atomically)
      : context_(context),
        atomically_(atomically),
        in_(context, {{"group.id", "copiers"},
                      {"enable.auto.commit", "false"},
                      {"auto.offset.reset", "earliest"}}),
        out_(context, {{"transactional.id", context.name()}}) {
    in_.subscribe({"orders"});
    out_.init_transactions(then([this] { poll(); }));
  }

 private:
  Done then(std::function<void()> next) {
    return [this, next = std::move(next)](std::error_code error) {
      error ? context_.halt(error.message()) : next();
    };
  }

  void poll() {
    in_.poll([this](const std::vector<Record>& orders) {
      if (const auto error = out_.begin_transaction()) return context_.halt(error.message());
      for (const Record& order : orders) {
        out_.send({.topic = "copies", .value = std::to_string(order.offset)});
      }
      atomically_ ? out_.send_offsets(in_, then([this] { commit(); })) : commit();
    });
  }

  void commit() {
    out_.commit_transaction(then([this] {
      context_.after(500ms,
                     [this] { atomically_ ? poll() : in_.commit(then([this] { poll(); })); });
    }));
  }

  Context& context_;
  bool atomically_;
  Consumer in_;
  Producer out_;
};

TEST(Hunt, TellsExactlyOnceFromAtLeastOnce) {
  const auto hunt = [](bool atomically) {
    return Scenario("copying")
        .topic("orders")
        .topic("copies")
        .set("duration", 20s)
        .set("producers", R"({"shop": {"topic": "orders", "rate": 5}})")
        .set("chaos", R"({"every": "3s", "kinds": ["kill"], "targets": "process:copier"})")
        .process<Copier>("copier", atomically)
        .check("once",
               [](const Outcome& outcome) {
                 std::vector<std::string> due;
                 std::vector<std::string> made;
                 for (const Record& order : outcome.records("orders")) {
                   due.push_back(std::to_string(order.offset));
                 }
                 for (const Record& copy : outcome.records("copies")) made.push_back(*copy.value);
                 if (made != due) outcome.fail("the copies are not the orders");
               })
        .hunt({.seeds = 8, .shrink_runs = 0, .repro_directory = "", .jobs = 0});
  };
  const HuntReport atomic = hunt(true);
  EXPECT_TRUE(atomic.passed()) << atomic;
  EXPECT_THAT(hunt(false).text, HasSubstr("once: the copies are not the orders"));
}

TEST(RapidCheck, FindsTheKillAmongGeneratedFaults) {
  std::string smallest;
  const auto property = [&] {
    Scenario scenario = fragile();
    const auto kinds = *rc::gen::container<std::vector<std::string>>(
        rc::gen::element<std::string>("pause", "reset-connections", "kill"));
    for (const std::string& kind : kinds) scenario.fault({1s, kind, "process:app", 1s});
    const RunReport report = scenario.run();
    if (!report.passed()) smallest = testing::PrintToString(kinds);
    RC_ASSERT(report.passed());
  };
  EXPECT_FALSE(rc::check("a property that is meant to fail", property));
  EXPECT_EQ(smallest, R"({ "kill" })");
}

}  // namespace
