#include "scenarios/timeline/losses.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "scenarios/checks/wording.hpp"
#include "scenarios/timeline/record_path.hpp"
#include "scenarios/timeline/room.hpp"

namespace faultline::scenario {
namespace {

using LostStretch = std::span<const Sighting>;

/// `lost` is in order of partition, and then of send.
std::vector<LostStretch> stretches_of(const std::vector<Sighting>& lost, const Ledger& ledger) {
  const auto apart = [&](const Sighting& one, const Sighting& next) {
    const Duration gap = ledger.record(next.record).sent - ledger.record(one.record).sent;
    return one.partition != next.partition || (next.offset != one.offset + 1 && gap > 1s);
  };
  std::vector<LostStretch> stretches;
  for (auto first = lost.begin(); first != lost.end();) {
    auto end = std::adjacent_find(first, lost.end(), apart);
    if (end != lost.end()) ++end;
    stretches.emplace_back(first, end);
    first = end;
  }
  return stretches;
}

}  // namespace

void add_losses(std::vector<Sighting> lost, const Evidence& evidence, const LogTrail& trail,
                Timeline& timeline) {
  std::ranges::sort(lost, {},
                    [](const Sighting& each) { return std::pair(each.partition, each.record); });
  std::vector<LostStretch> stretches = stretches_of(lost, evidence.ledger);
  if (stretches.size() > room::losses) {
    timeline.left_out.push_back(
        fmt::format("Records were lost in {} stretches. The {} largest are shown.",
                    with_commas(std::ssize(stretches)), room::losses));
    std::ranges::sort(stretches, {}, [](LostStretch stretch) {
      return std::pair(-std::ssize(stretch), stretch.front().record);
    });
    stretches.resize(room::losses);
  }
  std::ranges::sort(stretches, {}, [](LostStretch stretch) { return stretch.front().record; });

  for (const LostStretch stretch : stretches) {
    Loss& loss = timeline.losses.emplace_back();
    loss.partition = fmt::format("{}", evidence.catalog.name(stretch.front().partition));
    loss.records = std::ssize(stretch);
    loss.from = evidence.ledger.record(stretch.front().record).sent;
    loss.to = evidence.ledger.record(stretch.back().record).sent;
    loss.paths.push_back(follow_record(stretch.front(), evidence, trail));
    if (stretch.size() > 1) loss.paths.push_back(follow_record(stretch.back(), evidence, trail));
  }
}

}  // namespace faultline::scenario
