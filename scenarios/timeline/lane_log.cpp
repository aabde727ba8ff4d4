#include "scenarios/timeline/lane_log.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "scenarios/checks/fault_wording.hpp"
#include "scenarios/checks/wording.hpp"
#include "scenarios/cluster/layout.hpp"
#include "scenarios/timeline/lane_limits.hpp"

namespace faultline::scenario {
namespace {

LaneKind lane_kind(const NodeSpec& node) {
  if (node.is_client()) return LaneKind::client;
  return node.kind == TargetKind::broker ? LaneKind::broker : LaneKind::zookeeper;
}

std::string exit_text(NodeExit how, std::string_view reason) {
  if (how == NodeExit::failed) return fmt::format("halted: {}", reason);
  return how == NodeExit::clean ? "stopped cleanly" : "killed";
}

Lane operations_lane(const RunResult& result) {
  Lane lane{.kind = LaneKind::operations, .name = "operations"};
  for (const auto& [at, ended, kind, title] : result.operations) {
    lane.spans.push_back({SpanKind::operation, at, ended, kind, title});
  }
  return lane;
}

/// Ends what is still open, and orders the spans by their start.
void settle_spans(Lane& lane, Duration end) {
  std::multimap<Duration, Span> ordered;
  for (Span& span : std::exchange(lane.spans, {})) {
    // Groups form before time 0.
    if (span.kind == SpanKind::rebalance && span.to <= 0s) continue;
    span.to = std::min(span.to, end);
    const Duration from = span.from;
    ordered.emplace(from, std::move(span));
  }
  for (auto& [from, span] : ordered) lane.spans.push_back(std::move(span));
}

}  // namespace

LaneLog::LaneLog(const Evidence& evidence) : evidence_(evidence) {
  for (const NodeSpec& node : lay_out(evidence.scenario)) {
    Lane& lane = node_lane(node.name);
    lane.kind = lane_kind(node);
    lane.rack = node.rack;
    if (lane.kind == LaneKind::broker) lane.broker = BrokerId(node.number);
  }
}

void LaneLog::observe(const Event& event) {
  event.match(
      [&](const event::ControllerElected& elected) {
        hand_over(controller_, {&node_lane(broker_node(elected.broker)), elected.epoch.value},
                  SpanKind::controller, "controller");
      },
      [&](const event::ZooKeeperLeaderElected& elected) {
        Lane& lane = node_lane(to_string(Target{TargetKind::zookeeper, "", elected.server}));
        hand_over(zookeeper_leader_, {&lane, elected.epoch}, SpanKind::zookeeper_leader, "leader");
      },
      [&](const event::BrokerRegistered& news) { registered_[news.broker] = true; },
      [&](const event::BrokerLost& lost) { note_session_end(lost.broker); },
      [&](const event::Truncated& cut) {
        note_drop(cut.broker, cut.partition, cut.old_end - cut.new_end, "truncates");
      },
      [&](const event::LogOpened& opened) { note_recovery(opened); },
      [&](const event::RebalanceStarted& started) {
        Lane& lane = group_lane(started.group);
        close(lane, SpanKind::rebalance);
        open(lane, SpanKind::rebalance, "rebalance", std::string(started.reason));
      },
      [&](const event::GenerationSettled& settled) {
        if (Span* rebalance = close(group_lane(settled.group), SpanKind::rebalance)) {
          rebalance->detail += fmt::format("; generation {} has {}", settled.generation,
                                           count_of(std::ssize(settled.members), "member"));
        }
      });
}

void LaneLog::node_started(const std::string& node) {
  open(node_lane(node), SpanKind::life, "running");
}

void LaneLog::node_exited(const std::string& node, NodeExit how, std::string_view reason) {
  Lane& lane = node_lane(node);
  if (Span* life = close(lane, SpanKind::life)) life->detail = exit_text(how, reason);
  close(lane, SpanKind::controller);
  close(lane, SpanKind::zookeeper_leader);
}

void LaneLog::finish(const RunResult& result, Timeline& timeline) {
  add_faults();
  std::vector<Lane>& lanes = timeline.lanes;
  if (!result.operations.empty()) lanes.push_back(operations_lane(result));
  const auto clients = std::ranges::find(order_, LaneKind::client, &Lane::kind);
  for (Lane* server : std::span(order_.begin(), clients)) lanes.push_back(std::move(*server));
  for (auto& [name, group] : groups_) lanes.push_back(std::move(group));
  for (Lane* client : std::span(clients, order_.end())) lanes.push_back(std::move(*client));

  for (Lane& lane : lanes) settle_spans(lane, timeline.end);
  limit_lanes(timeline, result.violations.empty() ? 0s : result.violations.front().at);
}

Lane& LaneLog::node_lane(const std::string& node) {
  const auto [entry, is_new] = nodes_.try_emplace(node, Lane{.name = node});
  if (is_new) order_.push_back(&entry->second);
  return entry->second;
}

Lane& LaneLog::group_lane(const std::string& group) {
  return groups_.try_emplace(group, Lane{.kind = LaneKind::group, .name = group}).first->second;
}

Span& LaneLog::open(Lane& lane, SpanKind kind, std::string label, std::string detail) {
  open_[{lane.name, kind}].push_back(lane.spans.size());
  return lane.spans.emplace_back(
      Span{kind, evidence_.now(), forever, std::move(label), std::move(detail)});
}

Span* LaneLog::close(Lane& lane, SpanKind kind) {
  std::vector<std::size_t>& positions = open_[{lane.name, kind}];
  if (positions.empty()) return nullptr;
  Span& span = lane.spans[positions.front()];
  positions.erase(positions.begin());
  span.to = evidence_.now();
  return &span;
}

void LaneLog::hand_over(Holder& holder, Holder next, SpanKind role, std::string label) {
  if (next.epoch <= holder.epoch) return;
  if (holder.lane) close(*holder.lane, role);
  holder = next;
  open(*next.lane, role, std::move(label), fmt::format("epoch {}", next.epoch));
}

void LaneLog::note_session_end(BrokerId broker) {
  if (!std::exchange(registered_[broker], false)) return;
  const Duration now = evidence_.now();
  node_lane(broker_node(broker))
      .spans.push_back(
          {SpanKind::session_end, now, now, "session ends", "the controller sees it go"});
}

void LaneLog::note_recovery(const event::LogOpened& opened) {
  const auto index = evidence_.catalog.find(opened.partition);
  if (const ReplicaLog* before = index ? evidence_.replicas.find(*index, opened.broker) : nullptr) {
    note_drop(opened.broker, opened.partition, before->content.end() - opened.end,
              "recovers without");
  }
}

void LaneLog::note_drop(BrokerId broker, const TopicPartition& partition, std::int64_t records,
                        std::string label) {
  if (records <= 0) return;
  const Duration now = evidence_.now();
  std::vector<Span>& spans = node_lane(broker_node(broker)).spans;
  Drops& drops = drops_[broker];
  if (drops.logs == 0 || spans[drops.span].label != label || now > spans[drops.span].from + 100ms) {
    drops = {.span = spans.size()};
    spans.push_back({SpanKind::drop, now, now, std::move(label)});
  }
  drops.records += records;
  ++drops.logs;
  spans[drops.span].detail =
      fmt::format("{} of {}", count_of(drops.records, "record"),
                  drops.logs == 1 ? fmt::format("{}", partition) : count_of(drops.logs, "log"));
}

void LaneLog::add_faults() {
  for (const InjectedFault& injected : evidence_.faults) {
    for (const std::string& node : injected.nodes) {
      node_lane(node).spans.push_back({SpanKind::fault, injected.period.from, injected.period.to,
                                       std::string(name(injected.fault.kind)),
                                       onset_text(injected.fault, {node}, injected.peers)});
    }
  }
}

}  // namespace faultline::scenario
