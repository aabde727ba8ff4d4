#include "scenarios/timeline/lane_limits.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "scenarios/checks/wording.hpp"
#include "scenarios/timeline/room.hpp"

namespace faultline::scenario {
namespace {

/// Keeps the `most` lanes of one kind that have the most spans.
void keep_the_eventful(Timeline& timeline, LaneKind kind, std::size_t most, std::string_view noun) {
  std::multimap<std::size_t, std::string, std::greater<>> ranked;
  for (const Lane& lane : timeline.lanes) {
    if (lane.kind == kind) ranked.emplace(lane.spans.size(), lane.name);
  }
  if (ranked.size() <= most) return;
  std::set<std::string> kept;
  for (auto rank = ranked.begin(); kept.size() < most; ++rank) kept.insert(rank->second);
  std::erase_if(timeline.lanes,
                [&](const Lane& lane) { return lane.kind == kind && !kept.contains(lane.name); });
  timeline.left_out.push_back(fmt::format("Of {}, the {} that the most happened to have a lane.",
                                          count_of(std::ssize(ranked), noun), most));
}

Duration distance_of(const Span& span, Duration focus) {
  return std::max({span.from - focus, focus - span.to, Duration::zero()});
}

/// The least distance from `focus` at which spans no longer fit.
Duration reach_of(const std::vector<Lane>& lanes, Duration focus) {
  constexpr std::size_t bytes_of_a_bare_span = 48;
  std::map<Duration, std::size_t> bytes_by_distance;
  for (const Lane& lane : lanes) {
    for (const Span& span : lane.spans) {
      bytes_by_distance[distance_of(span, focus)] +=
          bytes_of_a_bare_span + span.label.size() + span.detail.size();
    }
  }
  std::size_t total = 0;
  for (const auto& [distance, bytes] : bytes_by_distance) {
    total += bytes;
    if (total > room::span_bytes) return distance;
  }
  return forever;
}

}  // namespace

void limit_lanes(Timeline& timeline, Duration focus) {
  keep_the_eventful(timeline, LaneKind::group, room::group_lanes, "group");
  keep_the_eventful(timeline, LaneKind::client, room::client_lanes, "client");

  const Duration reach = reach_of(timeline.lanes, focus);
  timeline.lanes_from = std::clamp(focus - reach, Duration::zero(), timeline.end);
  timeline.lanes_to = std::min(focus + reach, timeline.end);
  std::size_t dropped = 0;
  for (Lane& lane : timeline.lanes) {
    dropped += std::erase_if(lane.spans,
                             [&](const Span& span) { return distance_of(span, focus) >= reach; });
  }
  if (dropped == 0) return;
  timeline.left_out.push_back(fmt::format(
      "The lanes show faults, lives and roles from {:.0f} s to {:.0f} s, and leave out {} others.",
      to_seconds(timeline.lanes_from), to_seconds(timeline.lanes_to),
      with_commas(static_cast<std::int64_t>(dropped))));
}

}  // namespace faultline::scenario
