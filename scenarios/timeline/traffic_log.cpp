#include "scenarios/timeline/traffic_log.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "scenarios/timeline/room.hpp"

namespace faultline::scenario {
namespace {

LatencyCount one_record(Duration latency) {
  const double microseconds = std::max(1.0, to_seconds(latency) * 1e6);
  return {static_cast<std::int16_t>(std::log2(microseconds) * latency_buckets_per_doubling), 1};
}

}  // namespace

TrafficLog::TrafficLog(std::vector<std::string> groups)
    : traffic_{.width = 1250us, .groups = std::move(groups)}, all_groups_(traffic_.groups.size()) {
  traffic_.groups.resize(std::min(all_groups_, room::lagging_groups));
  lags_.resize(traffic_.groups.size());
}

void TrafficLog::sent(Duration now) { ++interval_at(now).sent; }

void TrafficLog::acknowledged(Duration now, Duration latency) {
  Interval& interval = interval_at(now);
  ++interval.acked;
  count(interval.ack_latency, one_record(latency));
}

void TrafficLog::failed(Duration now) { ++interval_at(now).failed; }

void TrafficLog::consumed(Duration now, Duration latency) {
  Interval& interval = interval_at(now);
  ++interval.consumed;
  count(interval.end_to_end, one_record(latency));
}

void TrafficLog::lags(Duration now, std::size_t group, std::int64_t records) {
  if (group >= lags_.size()) return;
  std::int64_t& highest = interval_at(now).lags[group];
  highest = std::max(highest, records);
  lags_[group] = records;
}

void TrafficLog::finish(Timeline& timeline) {
  interval_at(timeline.end);
  if (all_groups_ > lags_.size()) {
    timeline.left_out.push_back(
        fmt::format("Lag is shown for the first {} of {} groups.", lags_.size(), all_groups_));
  }
  timeline.traffic = std::move(traffic_);
}

Interval& TrafficLog::interval_at(Duration now) {
  const auto index = [&] { return static_cast<std::size_t>(now / traffic_.width); };
  while (index() >= room::intervals || latency_counts_ > room::latency_counts) widen();
  if (index() >= traffic_.intervals.size()) traffic_.intervals.resize(index() + 1, {.lags = lags_});
  return traffic_.intervals[index()];
}

void TrafficLog::count(Latencies& latencies, LatencyCount more) {
  const auto place = std::ranges::lower_bound(latencies, more.bucket, {}, &LatencyCount::bucket);
  if (place != latencies.end() && place->bucket == more.bucket) {
    place->records += more.records;
  } else {
    latencies.insert(place, more);
    ++latency_counts_;
  }
}

void TrafficLog::widen() {
  const std::vector<Interval> narrow = std::exchange(traffic_.intervals, {});
  traffic_.width *= 2;
  traffic_.intervals.resize((narrow.size() + 1) / 2,
                            {.lags = std::vector<std::int64_t>(lags_.size())});
  latency_counts_ = 0;
  for (std::size_t index = 0; index < narrow.size(); ++index) {
    const Interval& half = narrow[index];
    Interval& whole = traffic_.intervals[index / 2];
    whole.sent += half.sent;
    whole.acked += half.acked;
    whole.failed += half.failed;
    whole.consumed += half.consumed;
    for (const LatencyCount each : half.ack_latency) count(whole.ack_latency, each);
    for (const LatencyCount each : half.end_to_end) count(whole.end_to_end, each);
    for (std::size_t group = 0; group < lags_.size(); ++group) {
      whole.lags[group] = std::max(whole.lags[group], half.lags[group]);
    }
  }
}

}  // namespace faultline::scenario
