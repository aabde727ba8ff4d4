#include "reports/html/timeline_json.hpp"

#include "core/settings/names.hpp"
#include "reports/html/json_text.hpp"

namespace faultline::report {
namespace {

constexpr Named<scenario::SpanKind> span_kinds[] = {
    {"life", scenario::SpanKind::life},          {"fault", scenario::SpanKind::fault},
    {"role", scenario::SpanKind::controller},    {"role", scenario::SpanKind::zookeeper_leader},
    {"expiry", scenario::SpanKind::session_end}, {"drop", scenario::SpanKind::drop},
    {"change", scenario::SpanKind::rebalance},   {"change", scenario::SpanKind::operation},
};

constexpr Named<scenario::LaneKind> lane_kinds[] = {
    {"operations", scenario::LaneKind::operations}, {"broker", scenario::LaneKind::broker},
    {"zookeeper", scenario::LaneKind::zookeeper},   {"group", scenario::LaneKind::group},
    {"client", scenario::LaneKind::client},
};

/// To the microsecond, which keeps it short.
double seconds_of(Duration time) { return static_cast<double>(time / 1us) / 1e6; }

Json lane_json(const scenario::Lane& lane) {
  Json spans = Json::array();
  for (const auto& [kind, from, to, label, detail] : lane.spans) {
    spans.push_back({name_in(span_kinds, kind), seconds_of(from), seconds_of(to), label, detail});
  }
  Json replicas = Json::array();
  for (const auto& [since, leading, following, out_of_sync] : lane.replicas) {
    replicas.push_back({seconds_of(since), leading, following, out_of_sync});
  }
  return {{"kind", name_in(lane_kinds, lane.kind)},
          {"name", lane.name},
          {"rack", lane.rack},
          {"broker", lane.broker.value},
          {"spans", std::move(spans)},
          {"replicas", std::move(replicas)}};
}

Json brokers_json(const std::vector<BrokerId>& brokers) {
  Json list = Json::array();
  for (const BrokerId broker : brokers) list.push_back(broker.value);
  return list;
}

Json partition_json(const scenario::PartitionHistory& partition) {
  Json stages = Json::array();
  for (const auto& [since, leader, epoch, replicas, isr] : partition.stages) {
    stages.push_back(
        {seconds_of(since), leader.value, epoch.value, brokers_json(replicas), brokers_json(isr)});
  }
  return {{"name", partition.name}, {"stages", std::move(stages)}};
}

/// A bucket, its count, the next bucket, and so on.
Json latencies_json(const scenario::Latencies& latencies) {
  Json list = Json::array();
  for (const auto& [bucket, records] : latencies) {
    list.push_back(bucket);
    list.push_back(records);
  }
  return list;
}

Json traffic_json(const scenario::Traffic& traffic) {
  Json intervals = Json::array();
  for (const scenario::Interval& each : traffic.intervals) {
    intervals.push_back({each.sent, each.acked, each.failed, each.consumed,
                         latencies_json(each.ack_latency), latencies_json(each.end_to_end),
                         each.lags});
  }
  return {{"width", to_seconds(traffic.width)},
          {"bucketsPerDoubling", scenario::latency_buckets_per_doubling},
          {"groups", traffic.groups},
          {"intervals", std::move(intervals)}};
}

}  // namespace

std::string timeline_json(const scenario::Timeline& timeline) {
  Json json{{"duration", seconds_of(timeline.duration)},
            {"end", seconds_of(timeline.end)},
            {"lanesFrom", seconds_of(timeline.lanes_from)},
            {"lanesTo", seconds_of(timeline.lanes_to)},
            {"lanes", Json::array()},
            {"partitions", Json::array()},
            {"losses", Json::array()},
            {"traffic", traffic_json(timeline.traffic)}};
  for (const auto& lane : timeline.lanes) json["lanes"].push_back(lane_json(lane));
  for (const auto& each : timeline.partitions) json["partitions"].push_back(partition_json(each));
  for (const scenario::Loss& loss : timeline.losses) {
    json["losses"].push_back({{"partition", loss.partition},
                              {"records", loss.records},
                              {"from", seconds_of(loss.from)},
                              {"to", seconds_of(loss.to)}});
  }
  return compact(json);
}

}  // namespace faultline::report
