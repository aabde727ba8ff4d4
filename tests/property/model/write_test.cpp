#include "scenarios/model/write.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "scenarios/model/points.hpp"
#include "scenarios/model/replies.hpp"
#include "scenarios/model/spellings.hpp"
#include "tests/unit/model/loading.hpp"

namespace faultline::scenario {
namespace {

/// Up to a day, and as often round as not.
Duration any_duration() {
  const Duration unit = *rc::gen::element<Duration>(1ns, 1us, 1ms, 100ms, 1s, 1min);
  return unit * *rc::gen::inRange<std::int64_t>(0, 24h / unit);
}

template <class Table>
auto any_value_of(const Table& table) {
  return table[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, std::size(table)))];
}

std::vector<Target> any_targets(FaultKind kind) {
  using enum TargetKind;
  std::vector<Target> targets = {
      {broker, "", 2}, {leader, "orders", 1}, {consumer, "billing"}, {zookeeper_leader}, {clients}};
  std::erase_if(targets, [&](const Target& target) { return !can_hit(kind, target.kind); });
  targets.resize(1 + *rc::gen::inRange<std::size_t>(0, targets.size()));
  return targets;
}

Fault any_fault() {
  using enum FaultKind;
  Fault fault{.at = any_duration(), .kind = any_value_of(fault_kinds).value};
  const FaultKind kind = fault.kind;
  fault.targets = any_targets(kind);
  if (!is_instant(kind)) fault.lasts = *rc::gen::arbitrary<bool>() ? forever : any_duration();
  if (*rc::gen::arbitrary<bool>()) {
    fault.on = Moment{any_value_of(moment_kinds).value};
    fault.after = any_duration();
    if (*rc::gen::arbitrary<bool>()) fault.within = any_duration();
  }
  if (kind == clock_jump) fault.by = -any_duration();
  if (kind == network_partition && *rc::gen::arbitrary<bool>()) fault.from = any_targets(kind);
  if (kind == network_partition) fault.one_way = *rc::gen::arbitrary<bool>();
  if (kind == slow_network || kind == slow_disk || kind == perturb) fault.latency = any_duration();
  if (kind == packet_loss || kind == perturb) fault.probability = 1.0 / *rc::gen::inRange(1, 99999);
  if (acts_on_replies(kind)) {
    fault.api = any_value_of(tappable_apis).value;
    if (*rc::gen::arbitrary<bool>()) fault.count = *rc::gen::inRange(1, 1000);
    if (kind == error_response) fault.error = wire::ErrorCode::not_coordinator;
  }
  if (kind == perturb) {
    RC_PRE(!perturbation_points().empty());
    fault.point = any_value_of(perturbation_points());
  }
  return fault;
}

RC_GTEST_PROP(Writing, TheLoaderReadsBackAnyFault, ()) {
  const Fault fault = any_fault();
  JsonNode document = *parse_json(shop);
  document.set("duration", json_duration(48h));
  document.member("faults").children = {to_json(fault)};
  Fault read = loaded(format_json(document)).scenario.faults.at(0);
  if (is_instant(read.kind)) read.lasts = {};
  RC_ASSERT(read == fault);
}

RC_GTEST_PROP(Writing, AnyTextSurvivesAsAKeyAndAsAValue, ()) {
  const auto text = *rc::gen::container<std::string>(rc::gen::inRange<char>(0, 127));
  JsonNode document{.type = JsonNode::Type::object};
  document.set(text, json_string(text));
  RC_ASSERT(parse_json(format_json(document))->member(text).text == text);
}

TEST(Writing, ADocumentReadsAsAPersonWouldWriteIt) {
  constexpr std::string_view text = R"({
  "name": "shop",
  "duration": "90s",
  "cluster": { "brokers": 3, "racks": ["east", "west"] },
  "topics": {
    "audit": {},
    "name": { "partitions": 2, "replication_factor": 3, "config": { "min.insync.replicas": 2 } }
  },
  "faults": [
    { "at": "10.25s", "kind": "kill", "target": "leader:name-1", "for": "250ms" }
  ]
}
)";
  JsonNode document = *parse_json(text);
  document.member("faults").children = {to_json(loaded(text).scenario.faults.at(0))};
  EXPECT_EQ(format_json(document), text);
}

TEST(Stamp, ShowsAnEditThatBearsOnTheRunAndNoOther) {
  JsonNode document = *parse_json(shop);
  put_stamp(document, "1.2.3", 0xabc);
  const std::string text = format_json(document);

  const Stamp stamp = loaded(text, {"description=mine"}).stamp.value();
  EXPECT_EQ(stamp.version, "1.2.3");
  EXPECT_EQ(stamp.trace_hash, 0xabcU);
  EXPECT_FALSE(stamp.edited);
  EXPECT_TRUE(loaded(text, {"faults.0.at=11s"}).stamp.value().edited);
  EXPECT_THAT(refusal(text, {"trace_hash=abc"}), HasSubstr("16 hexadecimal digits"));
}

}  // namespace
}  // namespace faultline::scenario
