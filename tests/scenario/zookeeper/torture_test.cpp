#include <gtest/gtest.h>

#include <cstdlib>
#include <list>
#include <set>

#include "core/runtime/scope.hpp"
#include "tests/support/zookeeper_ensemble.hpp"

namespace faultline::zookeeper {
namespace {

constexpr Duration tick = 200ms;
constexpr Duration session_timeout = 10 * tick;

/// Creates znodes in bursts, and notes which were acknowledged. Each of its sessions holds an
/// ephemeral znode, and a new one takes over when it expires.
class Writer {
 public:
  Writer(TestEnsemble& ensemble, const std::string& name)
      : node_(ensemble.simulation, name),
        name_(name),
        options_{.session_timeout = session_timeout} {
    for (int id = 1; id <= ensemble.size(); ++id) options_.servers.push_back(ensemble.endpoint(id));
    connect();
    write_burst();
  }

  void stop() { next_burst_.cancel(); }
  /// Whether the last write that it began has been acknowledged.
  bool caught_up() const { return acknowledged.contains(name_of(written_)); }

  void write() {
    const std::string name = name_of(++written_);
    ++open_writes_;
    // Some records span sectors, so that a power loss can tear them.
    const std::string data(node_.runtime().random().below(8) == 0 ? 5000 : 10, 'x');
    pending_.keep(
        client_->multi({Op::create('/' + name, ""), Op::set_data("/zookeeper/quota", data)},
                       [this, name](const auto& outcome) {
                         --open_writes_;
                         if (outcome) acknowledged.insert(name);
                       }));
  }

  std::set<std::string> acknowledged;

 private:
  std::string name_of(int write) const { return name_ + '-' + std::to_string(write); }

  void connect() {
    const auto on_session = [this](SessionEvent event) {
      if (event.type == SessionEvent::Type::expired) connect();
    };
    client_.emplace(node_.runtime(), options_, on_session, nullptr);
    open_writes_ = 0;
    pending_.keep(client_->create("/alive-", "", CreateMode::ephemeral_sequential, [](auto) {}));
  }

  void write_burst() {
    Random& random = node_.runtime().random();
    for (auto count = 1 + random.below(3); count > 0 && open_writes_ < 8; --count) write();
    const Duration pause = random.between(0ms, random.chance(0.5) ? 4ms : 800ms);
    next_burst_ = node_.runtime().clock().after(pause, [this] { write_burst(); });
  }

  SimulatedNode node_;
  std::string name_;
  ClientOptions options_;
  std::optional<Client> client_;
  int written_ = 0;
  int open_writes_ = 0;
  Handle next_burst_;
  Scope pending_;
};

/// Strikes an ensemble at random, and by preference in the middle of its work.
class Tormentor {
 public:
  Tormentor(TestEnsemble& ensemble, bool wipes)
      : ensemble_(ensemble), random_(ensemble.simulation.random("tormentor")), wipes_(wipes) {}

  void run_for(Duration duration) {
    for (const Duration end = simulation().now() + duration; simulation().now() < end;) {
      wait_for_a_moment();
      strike(random_.chance(0.4) && ensemble_.leader() != 0 ? ensemble_.leader() : any_server());
      for (int id = 1; id <= ensemble_.size(); ++id) {
        if (random_.chance(0.6)) revive(id);
      }
      std::erase_if(faults_, [this](const sim::Fault&) { return random_.chance(0.35); });
    }
  }

  void heal() {
    faults_.clear();
    // A kill that waits for a disk call is a fault in force too.
    for (const int id : std::exchange(doomed_, {})) ensemble_.process(id).kill();
    // A server that was paused may learn of a disk error, and exit, only after it has resumed.
    for (const Duration pause : {tick, 0ns}) {
      for (int id = 1; id <= ensemble_.size(); ++id) revive(id);
      simulation().run_for(pause);
    }
  }

 private:
  sim::Simulation& simulation() { return ensemble_.simulation; }
  int any_server() { return 1 + static_cast<int>(random_.below(ensemble_.size())); }

  std::ptrdiff_t servers_serving() {
    std::ptrdiff_t serving = 0;
    for (int id = 1; id <= ensemble_.size(); ++id) serving += ensemble_.serving(id) ? 1 : 0;
    return serving;
  }

  void wait_for_a_moment() {
    switch (random_.below(4)) {
      case 0: return simulation().run_for(random_.between(0s, 8 * tick));
      case 1: return simulation().run_for(random_.between(200ms, 220ms));  // an election has ended
      case 2: {
        const auto serving = servers_serving();
        simulation().run_until([&] { return servers_serving() > serving; }, 4 * tick);
        return;
      }
      default: {
        const std::uint64_t target = simulation().messages() + random_.below(120);
        simulation().run_until([&] { return simulation().messages() >= target; }, 4 * tick);
      }
    }
  }

  void strike(int id) {
    sim::Machine& machine = ensemble_.machine(id);
    sim::Machine& other = ensemble_.machine(any_server());
    const sim::Machines all = simulation().machines();
    switch (random_.below(wipes_ ? 14 : 12)) {
      case 0: return ensemble_.process(id).kill();
      case 1: return machine.lose_power();
      case 2:
        for (int each = 1; each <= ensemble_.size(); ++each) ensemble_.machine(each).lose_power();
        return;
      case 3:
        doomed_.insert(id);
        return ensemble_.process(id).kill_at_disk_call(1 + static_cast<int>(random_.below(12)));
      case 4: return ensemble_.process(id).pause();
      case 5: return faults_.push_back(ensemble_.isolate(id));
      case 6: return faults_.push_back(simulation().partition({&machine}, {&other}));
      case 7: return faults_.push_back(simulation().partition_one_way({&machine}, all));
      case 8: return faults_.push_back(simulation().partition_one_way(all, {&machine}));
      case 9: return faults_.push_back(machine.slow_disk(random_.between(1ms, tick)));
      case 10: return faults_.push_back(machine.break_disk());
      case 11: simulation().reset_connections({&machine}, all); return;
      default: return machine.wipe();
    }
  }

  void revive(int id) {
    sim::Process& process = ensemble_.process(id);
    process.running() ? process.resume() : process.start();
  }

  TestEnsemble& ensemble_;
  Random random_;
  bool wipes_;
  std::list<sim::Fault> faults_;
  std::set<int> doomed_;
};

void torture(std::uint64_t seed, bool wipes) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  const int size = std::array{3, 5, 3, 1, 3}[seed % 5];
  TestEnsemble ensemble(size,
                        {.tick_time = tick,
                         .min_session_timeout = session_timeout,
                         .snap_count = std::array{3, 20, 1000}[seed % 3]},
                        seed);
  std::list<Writer> writers;
  for (const char* name : {"ann", "bob"}) writers.emplace_back(ensemble, name);
  Tormentor tormentor(ensemble, wipes);
  tormentor.run_for(60 * tick);
  tormentor.heal();

  // Connections that died in the faults take up to initLimit to time out.
  ensemble.simulation.run_for(12 * tick);
  for (int id = 1; id <= size; ++id) {
    ASSERT_TRUE(ensemble.process(id).running()) << ensemble.exit_reason(id);
  }
  for (Writer& writer : writers) writer.stop();
  ASSERT_TRUE(ensemble.settle(5 * tick));
  ensemble.simulation.run_for(2 * session_timeout);
  for (Writer& writer : writers) {
    writer.write();
    ASSERT_TRUE(ensemble.simulation.run_until([&] { return writer.caught_up(); }, tick));
  }
  ASSERT_TRUE(ensemble.settle(tick));

  const auto names = *TestClient(ensemble).children("/");
  const auto is_ephemeral = [](const std::string& name) { return name.starts_with("alive-"); };
  EXPECT_LE(std::ranges::count_if(names, is_ephemeral), std::ssize(writers));
  if (wipes) return;
  EXPECT_FALSE(ensemble.diverged);
  for (const Writer& writer : writers) {
    EXPECT_TRUE(std::ranges::includes(names, writer.acknowledged)) << "a write was lost";
  }
}

/// ZOOKEEPER_SEEDS=A..B picks other seeds, for a long run or to repeat one.
void torture_each_seed(bool wipes) {
  const char* chosen = std::getenv("ZOOKEEPER_SEEDS");
  const std::string range = chosen != nullptr ? chosen : "1..30";
  const std::uint64_t last = std::stoull(range.substr(range.rfind('.') + 1));
  for (std::uint64_t seed = std::stoull(range); seed <= last; ++seed) torture(seed, wipes);
}

TEST(Torture, NoAcknowledgedWriteIsLostAndTheTreesAgree) { torture_each_seed(false); }

TEST(Torture, AnEnsembleThatLosesDisksStillComesToAgree) { torture_each_seed(true); }

}  // namespace
}  // namespace faultline::zookeeper
