#include <gmock/gmock.h>

#include "core/runtime/scope.hpp"
#include "sim/simulation.hpp"

namespace faultline::sim {
namespace {

/// Machines that are the guests of one host, each with one process.
class Guests {
 public:
  explicit Guests(const SharedHost& host) { simulation.share(host); }

  Process& add(const std::string& name, const MachineProfile& profile = {}) {
    Process& process = simulation.add_machine(name, profile).add_process(name);
    process.start();
    return process;
  }

  /// Gives `process` that many handlers of a millisecond, and notes when it is done with them.
  void keep_busy(Process& process, int millis, const std::string& note) {
    Runtime& runtime = process.runtime();
    for (int handler = 0; handler < millis; ++handler) {
      scope_.keep(runtime.clock().soon([&runtime] { runtime.charge(Work::partition, 1000); }));
    }
    scope_.keep(runtime.clock().soon([this, note] { done[note] = to_millis(simulation.now()); }));
  }

  Simulation simulation;
  std::map<std::string, std::int64_t> done;

 private:
  Scope scope_;
};

TEST(SharedHost, GuestsQueueForItsCores) {
  const auto millis_for_four_guests = [](int cores) {
    Guests host({.cores = cores, .time_slice = 1s});
    for (const char* name : {"a", "b", "c", "d"}) host.keep_busy(host.add(name), 10, "last");
    host.simulation.run_for(1s);
    return host.done["last"];
  };
  EXPECT_EQ(millis_for_four_guests(4), 10);
  EXPECT_EQ(millis_for_four_guests(2), 20);
  EXPECT_EQ(millis_for_four_guests(1), 40);
}

TEST(SharedHost, AShortJobWaitsForOneSliceOfALongOne) {
  Guests host({.cores = 1, .time_slice = 4ms});
  host.keep_busy(host.add("long"), 100, "long");
  host.keep_busy(host.add("short"), 1, "short");
  host.simulation.run_for(1s);
  EXPECT_EQ(host.done["short"], 5);
  EXPECT_EQ(host.done["long"], 101);
}

TEST(SharedHost, AGuestThatIsKilledOrPausedLeavesItsCore) {
  for (const bool killed : {true, false}) {
    Guests host({.cores = 1, .time_slice = 1s});
    Process& hog = host.add("hog");
    host.keep_busy(hog, 100, "hog");
    host.keep_busy(host.add("other"), 1, "other");
    host.simulation.run_for(2500us);
    killed ? hog.kill() : hog.pause();
    host.simulation.run_for(1s);
    EXPECT_THAT(host.done, testing::ElementsAre(testing::Pair("other", testing::Le(4))));
  }
}

TEST(SharedHost, AMachineCountsItsOwnWorkAndNotItsWaiting) {
  Guests host({.cores = 1});
  host.keep_busy(host.add("a"), 10, "a");
  host.keep_busy(host.add("b"), 30, "b");
  host.simulation.run_for(1s);
  const Machines machines = host.simulation.machines();
  EXPECT_EQ(machines[0]->usage().cpu, 10ms);
  EXPECT_EQ(machines[1]->usage().cpu, 30ms);
  EXPECT_EQ(machines[1]->usage().work[Cost::partition], 30'000);
}

TEST(SharedHost, GuestsQueueForItsDrive) {
  Guests host({.cores = 2});
  const MachineProfile slow{.disk = {.sync_latency = {}, .seek_latency = {}, .bandwidth = 100'000}};
  std::vector<std::unique_ptr<File>> files;
  Scope scope;
  std::vector<std::int64_t> synced;
  for (const char* name : {"a", "b"}) {
    auto file = host.add(name, slow).runtime().disk().open("data", OpenMode::create);
    File& data = *files.emplace_back(std::move(*file));
    ASSERT_FALSE(data.append(Bytes::copy_of(std::string(102'400, 'x'))));
    scope.keep(data.sync([&](std::error_code) { synced.push_back(host.simulation.now() / 1s); }));
  }
  host.simulation.run_for(10s);
  EXPECT_THAT(synced, testing::ElementsAre(1, 2));
}

}  // namespace
}  // namespace faultline::sim
