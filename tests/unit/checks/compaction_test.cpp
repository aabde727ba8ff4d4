#include "tests/support/scripted_run.hpp"

namespace faultline::scenario {
namespace {

/// "orders" is compacted, and about half of the records of "app" are tombstones.
class ScriptedTable : public ScriptedRun {
 public:
  explicit ScriptedTable(std::vector<std::string> settings = {})
      : ScriptedRun(compacted(std::move(settings))) {}

  /// A record's id decides whether it is a tombstone, so ids of the wrong sort fail.
  void put(int key, bool tombstone = false) {
    RecordId id = send(KeyNumber(key));
    for (; is_tombstone(id, shape()) != tombstone; id = send(KeyNumber(key)))
      history.failed(id, 1, "skipped");
    deliver(id);
  }
  /// Empties the leader's batch at `offset`.
  void compact(std::size_t offset) {
    wire::RecordBatch& batch = orders.logs[1].at(offset);
    batch = wire::rebuild_batch(batch, {}, std::nullopt);
  }

 private:
  static std::vector<std::string> compacted(std::vector<std::string> settings) {
    settings.insert(settings.end(), {"cleanup.policy=compact", "producers.app.keys=9",
                                     "producers.app.tombstones=0.5"});
    return settings;
  }
};

TEST(Compaction, MayTakeARecordThatALaterOneSupersedes) {
  ScriptedTable run({with_group});
  run.put(1);
  run.put(1);
  run.compact(0);
  run.read(run.start_reading(), 1, 2);
  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST(Compaction, KeepsTheLastRecordOfEachKey) {
  ScriptedTable run;
  run.put(1);
  run.put(2);
  run.compact(0);
  EXPECT_THAT(run.violations(), ElementsAre("durability: bug"));
}

TEST(Compaction, WaitsForTheMinimumLag) {
  ScriptedTable run({"min.compaction.lag.ms=60000"});
  run.put(1);
  run.put(1);
  run.compact(0);
  EXPECT_THAT(run.violations(), ElementsAre("durability: bug"));
}

TEST(Compaction, KeepsATombstoneForDeleteRetention) {
  for (const Duration age : {23h, 25h}) {
    ScriptedTable run;
    run.put(1);
    run.put(1, true);
    run.compact(0);
    run.compact(1);
    run.now = age;
    EXPECT_EQ(run.violations().empty(), age > 24h);
  }
}

TEST(Compaction, DoesNotBringADeletedKeyBack) {
  ScriptedTable run;
  run.put(1);
  run.put(1, true);
  run.compact(1);
  run.now = 25h;
  EXPECT_THAT(run.violations(), ElementsAre("durability: bug"));
  EXPECT_EQ(run.first().clause, "deletion undone");
}

TEST(Compaction, AFollowerMayCopyAThinnedBatchOnlyIfItWasCommitted) {
  for (const bool committed : {true, false}) {
    ScriptedTable run;
    run.orders.store(1, {1, 2});
    run.put(1);
    if (!committed) run.append(run.send(KeyNumber(1)));
    const wire::RecordBatch thinned =
        wire::rebuild_batch(run.orders.logs[1].back(), {}, std::nullopt);
    if (!committed) run.orders.write(3, run.orders.logs[1].front(), false);
    run.judge.observe(event::Compacting{BrokerId(1), run.orders.name, Offset(0), Offset(2)});
    run.orders.write(3, thinned, false);
    EXPECT_EQ(std::ranges::count(run.violations(), "integrity: bug"), committed ? 0 : 1);
  }
}

}  // namespace
}  // namespace faultline::scenario
