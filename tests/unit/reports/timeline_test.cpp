#include "reports/html/markup.hpp"
#include "scenarios/timeline/lane_limits.hpp"
#include "scenarios/timeline/room.hpp"
#include "scenarios/timeline/timeline_recorder.hpp"
#include "scenarios/timeline/traffic_log.hpp"
#include "tests/support/scripted_run.hpp"

namespace faultline::scenario {
namespace {

class TimelineTest : public testing::Test {
 protected:
  TimelineTest() {
    run.judge.admit(*recorder.spectator());
    run.orders.elect(1, {1, 2, 3});
  }

  const Timeline& finish() {
    run.now = 60s;
    run.violations();
    return recorder.timeline();
  }

  std::vector<std::string> spans_of(std::string_view node) const {
    std::vector<std::string> lines;
    for (const Span& span : lane(node).spans) {
      lines.push_back(fmt::format("{}..{} {}", span.from / 1s, span.to / 1s, span.label));
    }
    return lines;
  }
  const Lane& lane(std::string_view node) const {
    return *std::ranges::find(recorder.timeline().lanes, node, &Lane::name);
  }

  static std::vector<std::string> steps_of(const RecordPath& path) {
    std::vector<std::string> lines;
    for (const Step& step : path.steps)
      lines.push_back(fmt::format("{}s {}", step.at / 1s, step.text));
    return lines;
  }

  TimelineRecorder recorder;
  ScriptedRun run{{"acks=1"}};
};

TEST_F(TimelineTest, ALostRecordIsFollowedFromItsSendToItsLastCopy) {
  run.produce(2);
  run.now = 1s;
  run.produce_unreplicated();
  run.now = 2s;
  run.orders.fetch(2);
  run.now = 3s;
  run.orders.elect(3, {3});
  run.now = 4s;
  run.orders.truncate(2, 2);
  run.produce();
  run.now = 5s;
  run.orders.recover(1, 1);
  run.orders.repair();

  const Timeline& timeline = finish();
  ASSERT_EQ(timeline.losses.size(), 1U);
  EXPECT_THAT(
      steps_of(timeline.losses[0].paths.at(0)),
      ElementsAre("1s app-1.1 sends it", "1s broker-1 appends it at offset 2, in epoch 1",
                  "1s app-1.1 has it acknowledged", "2s broker-2 copies it",
                  "3s broker-3 leads in epoch 2, from offset 2: it does not have the record",
                  "4s broker-3 appends another record at offset 2, in epoch 2",
                  "4s broker-2 truncates it, back to offset 2",
                  "5s broker-1 starts again without it: the log on its disk ends at offset 1"));
}

TEST_F(TimelineTest, LossesApartInTimeAreStretchesOfTheirOwn) {
  for (const int records : {3, 1}) {
    run.now += 10s;
    run.produce_unreplicated(records);
    run.now += 1s;
    run.orders.elect(run.orders.leader + 1, {run.orders.leader + 1});
    run.orders.repair();
    run.produce(5);
  }

  const std::vector<Loss>& losses = finish().losses;
  ASSERT_EQ(losses.size(), 2U);
  EXPECT_EQ(losses[0].records, 3);
  EXPECT_EQ(losses[0].paths.size(), 2U);
  EXPECT_THAT(losses[0].paths[0].remarks, ElementsAre("No follower copied it."));
  EXPECT_EQ(losses[1].from, 21s);
  EXPECT_EQ(losses[1].paths.size(), 1U);
}

TEST_F(TimelineTest, ALaneHasItsNodesLivesFaultsAndReplicas) {
  run.judge.node_started("broker-1");
  run.produce();
  run.now = 10s;
  const FaultId kill = run.fault(FaultKind::kill, "broker-1");
  run.judge.node_exited("broker-1", NodeExit::killed);
  run.now = 15s;
  run.orders.elect(2, {2, 3});
  run.now = 20s;
  run.judge.fault_healed(kill);
  run.restart(1, 1);
  run.now = 25s;
  run.orders.store(2, {1, 2, 3});
  finish();

  EXPECT_THAT(spans_of("broker-1"), ElementsAre("0..10 running", "10..20 kill", "20..60 running"));
  using testing::FieldsAre;
  EXPECT_THAT(
      lane("broker-1").replicas,
      ElementsAre(FieldsAre(0s, 1, 0, 0), FieldsAre(15s, 0, 0, 1), FieldsAre(25s, 0, 1, 0)));
}

TEST(TrafficLog, IntervalsWidenToFitAndLoseNoRecord) {
  TrafficLog log({"billing"});
  constexpr std::int64_t records = 50'000;
  for (std::int64_t record = 0; record < records; ++record) {
    log.acknowledged(record * 1s, 1us * (1 << record % 24));
    log.lags(record * 1s, 0, record == 777 ? 9000 : 1);
  }
  Timeline timeline{.end = records * 1s};
  log.finish(timeline);

  std::int64_t acked = 0;
  std::int64_t timed = 0;
  std::size_t counts = 0;
  for (const Interval& interval : timeline.traffic.intervals) {
    acked += interval.acked;
    counts += interval.ack_latency.size();
    for (const LatencyCount& each : interval.ack_latency) timed += each.records;
  }
  EXPECT_EQ(acked, records);
  EXPECT_EQ(timed, records);
  EXPECT_LE(counts, room::latency_counts);
  EXPECT_LE(timeline.traffic.intervals.size(), room::intervals);
  EXPECT_THAT(timeline.traffic.intervals[777s / timeline.traffic.width].lags, ElementsAre(9000));
}

TEST(LaneLimits, OfTooManySpansThoseNearTheViolationStay) {
  Timeline timeline{.end = 100'000s};
  std::vector<Span>& spans = timeline.lanes.emplace_back().spans;
  for (Duration at{}; at < timeline.end; at += 1s)
    spans.push_back({SpanKind::fault, at, at, "kill"});

  limit_lanes(timeline, 70'000s);

  EXPECT_LT(spans.size(), 10'000U);
  EXPECT_EQ(70'000s - spans.front().from, spans.back().from - 70'000s);
  EXPECT_THAT(timeline.left_out, ElementsAre(HasSubstr("The lanes show faults")));
}

TEST(Markup, EscapesAllButMarkup) {
  using report::Markup;
  EXPECT_EQ(Markup(R"(<p title="{}">{}</p>)", "\"&", Markup("<b>{} {}</b>", "</script>", 7)).html(),
            R"(<p title="&quot;&amp;"><b>&lt;/script&gt; 7</b></p>)");
}

}  // namespace
}  // namespace faultline::scenario
