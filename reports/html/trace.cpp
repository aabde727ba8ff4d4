#include "reports/trace.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "reports/html/json_text.hpp"
#include "scenarios/checks/wording.hpp"
#include "scenarios/timeline/timeline.hpp"

namespace faultline::report {
namespace {

using scenario::SpanKind;

double micros_of(Duration time) { return static_cast<double>(time.count()) / 1000; }

std::string track_name(SpanKind kind) {
  switch (kind) {
    case SpanKind::life: return "process";
    case SpanKind::fault: return "faults";
    case SpanKind::controller:
    case SpanKind::zookeeper_leader: return "role";
    case SpanKind::rebalance: return "rebalances";
    case SpanKind::operation: return "operations";
    case SpanKind::session_end:
    case SpanKind::drop: break;
  }
  return "events";
}

/// In milliseconds: the middle of the bucket that holds it.
double percentile_of(const scenario::Latencies& latencies, double share) {
  std::int64_t all = 0;
  for (const auto& each : latencies) all += each.records;
  auto rest = static_cast<std::int64_t>(std::ceil(share * static_cast<double>(all)));
  for (const auto& [bucket, records] : latencies) {
    rest -= records;
    if (rest > 0) continue;
    return three_places(std::exp2((bucket + 0.5) / scenario::latency_buckets_per_doubling) / 1000);
  }
  return 0;
}

std::string ids_text(const std::vector<BrokerId>& brokers) {
  std::string text;
  for (const BrokerId broker : brokers)
    text += fmt::format("{}{}", text.empty() ? "" : ",", broker);
  return text;
}

/// The format knows processes and threads. Here a process is a group of tracks, such as a node's.
class TraceWriter {
 public:
  void begin_group(const std::string& name) {
    ++group_;
    tracks_.clear();
    add({{"ph", "M"}, {"name", "process_name"}, {"args", {{"name", name}}}});
    add({{"ph", "M"}, {"name", "process_sort_index"}, {"args", {{"sort_index", group_}}}});
  }

  /// A track's slices come in order of their start.
  void slice(const std::string& track, Duration from, Duration to, const std::string& name,
             const std::string& detail = {}) {
    Json event{{"ph", from == to ? "i" : "X"}, {"name", name}, {"ts", micros_of(from)}};
    event["tid"] = free_row(track, from, to);
    if (from != to) event["dur"] = micros_of(to - from);
    if (!detail.empty()) event["args"]["detail"] = detail;
    add(std::move(event));
  }

  /// It holds until the next.
  void counter(const std::string& name, const std::string& series, Duration at, double value) {
    const auto [last, is_first] = counters_.try_emplace({group_, name + series}, value);
    if (!is_first && std::exchange(last->second, value) == value) return;
    Json event{{"ph", "C"}, {"name", name}, {"ts", micros_of(at)}};
    event["args"][series] = value;
    add(std::move(event));
  }

  std::string finish() const { return fmt::format("{{\"traceEvents\":[\n{}\n]}}\n", events_); }

 private:
  struct Row {
    std::int64_t id = 0;
    Duration busy_until{};
  };

  /// Slices of one thread have to nest, so those that overlap get a row each.
  std::int64_t free_row(const std::string& track, Duration from, Duration to) {
    std::vector<Row>& rows = tracks_[track];
    auto row = std::ranges::find_if(rows, [&](const Row& each) { return each.busy_until <= from; });
    if (row == rows.end()) {
      row = rows.insert(row, Row{.id = ++last_row_});
      add({{"ph", "M"}, {"name", "thread_name"}, {"tid", row->id}, {"args", {{"name", track}}}});
    }
    row->busy_until = to;
    return row->id;
  }

  void add(Json event) {
    event["pid"] = group_;
    if (!events_.empty()) events_ += ",\n";
    events_ += compact(event);
  }

  std::int64_t group_ = 0;
  /// Above every group's number: a thread with its process's number is taken for the main one.
  std::int64_t last_row_ = 10'000;
  std::map<std::string, std::vector<Row>> tracks_;
  std::map<std::pair<std::int64_t, std::string>, double> counters_;
  std::string events_;
};

void trace_overview(const scenario::Timeline& timeline, TraceWriter& trace) {
  trace.begin_group(fmt::format("{}, seed {}", timeline.scenario, timeline.seed));
  trace.slice("run", 0s, std::min(timeline.duration, timeline.end), "duration");
  if (timeline.end > timeline.duration)
    trace.slice("run", timeline.duration, timeline.end, "settle");
  for (const auto& [at, text] : timeline.events) trace.slice("events", at, at, text);
  for (const std::string& note : timeline.left_out) trace.slice("left out", 0s, 0s, note);
}

void trace_traffic(const scenario::Traffic& traffic, TraceWriter& trace) {
  Duration at{};
  const auto rate = [&](const char* series, std::int64_t records) {
    trace.counter("records/s", series, at,
                  three_places(static_cast<double>(records) / to_seconds(traffic.width)));
  };
  const auto latency = [&](const char* name, const scenario::Latencies& latencies) {
    if (latencies.empty()) return;
    trace.counter(name, "p50", at, percentile_of(latencies, 0.5));
    trace.counter(name, "p99", at, percentile_of(latencies, 0.99));
  };
  for (const scenario::Interval& interval : traffic.intervals) {
    rate("sent", interval.sent);
    rate("acknowledged", interval.acked);
    rate("failed", interval.failed);
    rate("consumed", interval.consumed);
    latency("ack latency (ms)", interval.ack_latency);
    latency("end to end (ms)", interval.end_to_end);
    for (std::size_t group = 0; group < traffic.groups.size(); ++group) {
      trace.counter("lag", traffic.groups[group], at, static_cast<double>(interval.lags[group]));
    }
    at += traffic.width;
  }
}

void trace_losses(const std::vector<scenario::Loss>& losses, TraceWriter& trace) {
  if (losses.empty()) return;
  trace.begin_group("lost records");
  for (const scenario::Loss& loss : losses) {
    trace.slice(loss.partition, loss.from, loss.to,
                scenario::count_of(loss.records, "record") + " lost");
    for (const scenario::RecordPath& path : loss.paths) {
      const std::string track = fmt::format("record {}", path.record);
      for (const scenario::Step& step : path.steps) trace.slice(track, step.at, step.at, step.text);
    }
  }
}

void trace_lane(const scenario::Lane& lane, TraceWriter& trace) {
  trace.begin_group(lane.kind == scenario::LaneKind::group ? "group " + lane.name : lane.name);
  for (const auto& [kind, from, to, label, detail] : lane.spans) {
    trace.slice(track_name(kind), from, to, label, detail);
  }
  for (const auto& [since, leading, following, out_of_sync] : lane.replicas) {
    trace.counter("replicas", "leading", since, leading);
    trace.counter("replicas", "following", since, following);
    trace.counter("replicas", "out of sync", since, out_of_sync);
  }
}

void trace_partitions(const scenario::Timeline& timeline, TraceWriter& trace) {
  trace.begin_group("partitions");
  for (const auto& [name, stages] : timeline.partitions) {
    for (auto stage = stages.begin(); stage != stages.end(); ++stage) {
      if (stage->replicas.empty()) continue;
      const std::string leader =
          stage->leader.valid() ? fmt::format("leader {}", stage->leader) : "no leader";
      trace.slice(name, stage->since, stage + 1 == stages.end() ? timeline.end : stage[1].since,
                  fmt::format("{}, ISR {}", leader, ids_text(stage->isr)),
                  fmt::format("epoch {}, replicas {}", stage->epoch, ids_text(stage->replicas)));
    }
  }
}

}  // namespace

std::string trace_document(const scenario::Timeline& timeline) {
  TraceWriter trace;
  trace_overview(timeline, trace);
  trace_traffic(timeline.traffic, trace);
  trace_losses(timeline.losses, trace);
  for (const scenario::Lane& lane : timeline.lanes) trace_lane(lane, trace);
  trace_partitions(timeline, trace);
  return trace.finish();
}

}  // namespace faultline::report
