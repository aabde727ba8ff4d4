#include <nlohmann/json.hpp>
#include <sstream>

#include "reports/escape.hpp"
#include "reports/history_writer.hpp"
#include "reports/json.hpp"
#include "reports/junit.hpp"
#include "reports/replay.hpp"
#include "reports/text.hpp"
#include "scenarios/checks/wording.hpp"
#include "tests/support/scripted_run.hpp"

namespace faultline::report {
namespace {

using namespace scenario;
using nlohmann::json;
using testing::Not;

RunResult passing_run(std::uint64_t seed = 7) {
  const Figures figures{
      .records = {.sent = 18'000, .acked = 18'000, .consumed = 18'000, .redelivered = 12},
      .throughput = {18'000, 3'600'000, 90s},
      .ack_latency = {6500us, 17'900ms, 18'200ms},
      .end_to_end = {7ms, 18s, 19s},
      .max_lag_records = 1204,
      .unavailable = 18'150ms};
  return {.scenario = "leader-crash",
          .source = "leader-crash.json",
          .seed = seed,
          .behaves_like = "kafka-4",
          .faults = {{10s, "kill", "broker-2"}},
          .totals = figures,
          .topics = {{"orders", figures}},
          .trace_hash = 0x9f2c,
          .simulation = {92s, 5000, 2000, 0, 250ms}};
}

RunResult failing_run(std::uint64_t seed = 1) {
  RunResult run = passing_run(seed);
  run.violations = {{.check = CheckName::durability,
                     .clause = "lost",
                     .cause = Cause::settings,
                     .at = 10'412ms,
                     .message = "3,981 acknowledged records lost",
                     .story = {{9s, "broker-2 paused"}, {28'114ms, "broker-3 leads"}},
                     .advice = "Try --set acks=all"}};
  return run;
}

TEST(Text, APassShowsTheHeadlineFigures) {
  EXPECT_EQ(run_text(passing_run()),
            "PASS leader-crash  seed 7  (behaves like kafka-4)\n"
            "  records      18,000 sent, 18,000 acknowledged, 0 failed, 0 lost, 0 duplicated\n"
            "  throughput   200 records/s, 40 kB/s\n"
            "  ack latency  p50 6.5 ms, p99 17.9 s, max 18.2 s\n"
            "  end to end   p50 7 ms, p99 18 s, max 19 s\n"
            "  consumed     18,000, and 12 again; at most 1,204 behind\n"
            "  unavailable  18.1 s at the longest\n"
            "  simulation   92 s with 1 fault, in 250 ms of CPU; trace 0000000000009f2c\n");
}

TEST(Text, AFailureTellsWhatHappenedAndWhatToDoNext) {
  EXPECT_THAT(run_text(failing_run()),
              testing::StartsWith("FAIL leader-crash  seed 1  (behaves like kafka-4)\n"
                                  "  durability: 3,981 acknowledged records lost\n"
                                  "   9.000s  broker-2 paused\n"
                                  "  28.114s  broker-3 leads\n"
                                  "  Try --set acks=all\n"
                                  "  Replay: faultline run leader-crash.json --seed 1\n"));
}

TEST(Text, AnExpectedViolationIsShownInAPass) {
  RunResult run = failing_run();
  run.violations[0].expectation = Expectation::required;
  EXPECT_THAT(run_text(run), testing::AllOf(testing::StartsWith("PASS"),
                                            HasSubstr("durability (expected): 3,981")));
}

TEST(Text, APassUnderFaultlinesOwnRulesTellsKafkaUsersToPickTheirs) {
  std::vector runs{passing_run()};
  EXPECT_THAT(summary_text(runs), Not(HasSubstr("cluster.behaves_like")));
  runs[0].behaves_like = "faultline";
  EXPECT_THAT(run_text(runs[0]), HasSubstr("--set cluster.behaves_like=kafka-4"));
  EXPECT_THAT(summary_text(runs), HasSubstr("--set cluster.behaves_like=kafka-4"));
}

TEST(Text, AFaultThatHitNothingIsAWarning) {
  RunResult run = passing_run();
  run.faults_that_hit_nothing = {{5s, "kill", "controller"}};
  EXPECT_THAT(run_text(run), HasSubstr("warning: the kill of controller at 5.000s hit nothing"));
  EXPECT_THAT(run_line(run), HasSubstr("1 warning"));
}

TEST(Text, ManyRunsGetALineEachAndOneStoryForEachKindOfFailure) {
  const std::vector runs{passing_run(1), failing_run(2), failing_run(3)};
  EXPECT_EQ(run_line(runs[0]),
            "PASS leader-crash  seed 1  (behaves like kafka-4)  18,000 "
            "acknowledged, p99 17.9 s, 1 fault\n");
  EXPECT_THAT(run_line(runs[1]), HasSubstr("durability: 3,981"));
  const std::string summary = summary_text(runs);
  EXPECT_THAT(summary, HasSubstr("--seed 2"));
  EXPECT_THAT(summary, Not(HasSubstr("--seed 3")));
  EXPECT_THAT(summary, HasSubstr("FAIL 2 of 3 runs failed"));
}

TEST(Text, EscapeSequencesComeFromColourAlone) {
  RunResult run = failing_run();
  run.scenario = "\x1b[2Jname";
  EXPECT_THAT(run_text(run), Not(HasSubstr("\x1b")));
  EXPECT_THAT(run_text(run, Colour::on), HasSubstr("\x1b[1;31mFAIL\x1b[0m"));
}

TEST(Text, NumbersReadAsPeopleWriteThem) {
  EXPECT_EQ(with_commas(999), "999");
  EXPECT_EQ(with_commas(-100'000), "-100,000");
  EXPECT_EQ(with_commas(1'234'567), "1,234,567");
  EXPECT_EQ(duration_text(250us), "250 us");
  EXPECT_EQ(duration_text(999'800us), "1 s");
  EXPECT_EQ(duration_text(1h), "3,600 s");
}

TEST(Replay, TheCommandIsQuotedForAShell) {
  RunResult run = passing_run();
  run.source = "my files/it's.json";
  run.overrides = {"acks=all", "faults=[]"};
  EXPECT_EQ(replay_command(run),
            R"(faultline run 'my files/it'\''s.json' --seed 7 --set acks=all --set 'faults=[]')");
  run.source = "-x.json";
  EXPECT_THAT(replay_command(run), HasSubstr("run ./-x.json"));
}

TEST(Json, TheDocumentHasEveryFigureInTotalAndForEachTopic) {
  RunResult run = failing_run();
  run.steady = {{12'000, 2'400'000, 1min}, 12'000, 0, {6ms, 7ms, 8ms}};
  run.rebalances = {2, 4s, 3s};
  run.usage = {1, 2, 3, {{"broker-1", scenario::Resource::network_in, 250}}};
  const json document = json::parse(json_document({&run, 1}, "0.1.0"));
  EXPECT_EQ(document["format"], 1);
  EXPECT_EQ(document["version"], "0.1.0");
  EXPECT_EQ(document["verdict"], "fail");

  const json figures = json::parse(R"({
    "records": {"sent": 18000, "acked": 18000, "failed": 0, "consumed": 18000, "redelivered": 12,
                "lost": 0, "duplicated": 0},
    "throughput": {"records_per_s": 200, "bytes_per_s": 40000},
    "ack_latency_ms": {"p50": 6.5, "p99": 17900, "max": 18200},
    "end_to_end_ms": {"p50": 7, "p99": 18000, "max": 19000},
    "max_lag_records": 1204, "unavailable_ms": 18150})");
  json expected = json::parse(R"({
    "scenario": "leader-crash", "seed": 1, "verdict": "fail", "behaves_like": "kafka-4",
    "defect": null,
    "trace_hash": "0000000000009f2c", "replay": "faultline run leader-crash.json --seed 1",
    "violations": [{"check": "durability", "clause": "lost",
                    "cause": "settings", "at_ms": 10412, "expected": false,
                    "message": "3,981 acknowledged records lost", "advice": "Try --set acks=all",
                    "story": [{"at_ms": 9000, "text": "broker-2 paused"},
                              {"at_ms": 28114, "text": "broker-3 leads"}]}],
    "warnings": [], "faults_that_hit_nothing": [], "operations": [], "cross_rack_bytes": 0,
    "transactions": {"committed": 0, "aborted": 0, "unanswered": 0},
    "steady": {"duration_ms": 60000, "acked": 12000, "consumed": 0,
               "throughput": {"records_per_s": 200, "bytes_per_s": 40000},
               "ack_latency_ms": {"p50": 6, "p99": 7, "max": 8}, "end_to_end_ms": null},
    "under_faults": {"duration_ms": 0, "acked": 0, "consumed": 0, "throughput": null,
                     "ack_latency_ms": null, "end_to_end_ms": null},
    "rebalances": {"count": 2, "total_ms": 4000, "longest_ms": 3000},
    "usage": {"disk_bytes": 1, "network_bytes": 2, "cross_rack_bytes": 3,
              "loads": [{"node": "broker-1", "resource": "network-in", "busy": 0.25}]},
    "faults": [{"at_ms": 10000, "kind": "kill", "target": "broker-2"}],
    "simulation": {"simulated_s": 92, "events": 5000, "messages": 2000, "cpu_s": 0.25}})");
  expected.update(figures);
  expected["topics"]["orders"] = figures;
  EXPECT_EQ(document["runs"], json::array({expected}));
}

TEST(Json, ARealRunSaysSoAndHasNothingThatOnlyTheSimulatorKnows) {
  RunResult run = passing_run();
  run.real = true;
  const json entry = json::parse(json_document({&run, 1}, "0.1.0"))["runs"][0];
  EXPECT_EQ(entry["real"], true);
  EXPECT_EQ(entry["usage"], nullptr);
  EXPECT_EQ(entry["trace_hash"], nullptr);
}

TEST(Json, ANameThatIsNotUtf8StillGivesADocument) {
  RunResult run = passing_run();
  run.scenario = "caf\xe9";
  const json document = json::parse(json_document({&run, 1}, "0.1.0"));
  EXPECT_EQ(document["verdict"], "pass");
  EXPECT_EQ(document["runs"][0]["scenario"], "caf\ufffd");
}

TEST(JUnit, EachScenarioIsASuiteAndEachFailureHasItsReplayCommand) {
  std::vector runs{passing_run(1), passing_run(1), failing_run(2)};
  runs[1].scenario = "</testsuite> & \"more\"";
  const std::string xml = junit_document(runs);
  EXPECT_THAT(xml, HasSubstr(R"(<testsuites name="faultline" tests="3" failures="1")"));
  EXPECT_THAT(xml, HasSubstr(R"(<testsuite name="leader-crash" tests="2" failures="1")"));
  EXPECT_THAT(xml, HasSubstr(R"(<testsuite name="&lt;/testsuite&gt; &amp; &quot;more&quot;")"));
  EXPECT_THAT(xml, HasSubstr(R"(<failure type="durability" message="3,981 acknowledged)"));
  EXPECT_THAT(xml, HasSubstr("Replay: faultline run leader-crash.json --seed 2"));
}

TEST(Escaping, WhatXmlCannotHoldIsReplaced) {
  EXPECT_EQ(xml_text("é\x01|\xff|\xc0\x80|\xed\xa0\x80|😀\xe2\x82"),
            "é\ufffd|\ufffd|\ufffd\ufffd|\ufffd\ufffd\ufffd|😀\ufffd\ufffd");
}

TEST(Escaping, AJsonStringReadsBackAsItWas) {
  const std::string text = "a\"b\\c\n\x01é";
  std::string written;
  append_json_string(written, text);
  EXPECT_EQ(json::parse(written), text);
}

TEST(History, EachStepIsALineAsItHappens) {
  std::ostringstream out;
  HistoryWriter writer(out);
  ScriptedRun run({with_group}, &writer);
  const ConsumerLife member = run.start_reading();
  run.now = 1ms;
  const RecordId id = run.send(KeyNumber(3));
  const RecordId refused = run.send();
  EXPECT_THAT(out.str(), HasSubstr("send"));
  run.now = 4ms;
  run.deliver(id);
  run.history.failed(refused, -1, "MESSAGE_TOO_LARGE");
  run.read(member, 0, 1);
  run.commit(member, 1);
  run.violations();
  EXPECT_EQ(
      out.str(),
      R"({"op":"send","t_ms":1,"id":0,"producer":"app-1.1","seq":0,"topic":"orders","key":"k3"}
{"op":"send","t_ms":1,"id":1,"producer":"app-1.1","seq":1,"topic":"orders","key":null}
{"op":"ack","t_ms":4,"id":0,"topic":"orders","partition":0,"offset":0}
{"op":"fail","t_ms":4,"id":1,"topic":"orders","partition":null,"offset":null,"error":"MESSAGE_TOO_LARGE"}
{"op":"poll","t_ms":4,"id":0,"group":"billing","consumer":"billing-1.1","topic":"orders","partition":0,"offset":0}
{"op":"commit","t_ms":4,"group":"billing","topic":"orders","partition":0,"offset":1}
{"op":"final","id":0,"topic":"orders","partition":0,"offset":0}
)");
}

}  // namespace
}  // namespace faultline::report
