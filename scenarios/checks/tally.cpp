#include "scenarios/checks/tally.hpp"

#include <algorithm>

#include "scenarios/checks/wording.hpp"

namespace faultline::scenario {
namespace {

/// " (offsets 3..5 and 9)", or nothing if no offset is known.
std::string offset_ranges(std::vector<Offset> offsets) {
  std::erase_if(offsets, [](Offset offset) { return !offset.valid(); });
  if (offsets.empty()) return {};
  std::ranges::sort(offsets);
  std::vector<std::string> ranges;
  for (auto first = offsets.begin(); first != offsets.end();) {
    auto last =
        std::adjacent_find(first, offsets.end(), [](Offset a, Offset b) { return b - a > 1; });
    if (last == offsets.end()) --last;
    ranges.push_back(*first == *last ? fmt::format("{}", *first)
                                     : fmt::format("{}..{}", *first, *last));
    first = last + 1;
  }
  return fmt::format(" (offset{} {})", offsets.front() == offsets.back() ? "" : "s",
                     list_of(ranges));
}

}  // namespace

void Tally::add(PartitionIndex partition, Offset offset, Duration at, const Ruling& ruling) {
  const TopicIndex topic = catalog_.topic_of(partition);
  const auto found = std::ranges::find_if(
      heaps_, [&](const Heap& heap) { return heap.topic == topic && heap.ruling == ruling; });
  Heap& heap = found != heaps_.end() ? *found : heaps_.emplace_back(Heap{topic, ruling});
  ++heap.count;
  Share& share = heap.partitions[partition];
  share.offsets.push_back(offset);
  share.first = std::min(share.first, at);
  share.last = std::max(share.last, at);
}

void Tally::report(Findings& findings, const Report& as) const {
  for (const Heap& heap : heaps_) findings.report(describe(heap, as));
}

Finding Tally::describe(const Heap& heap, const Report& as) const {
  std::vector<std::string> places;
  Duration first = forever;
  for (const auto& [partition, share] : heap.partitions) {
    places.push_back(fmt::format("{}{}", catalog_.name(partition), offset_ranges(share.offsets)));
    first = std::min(first, share.first);
  }

  // The story is that of the first partition.
  const auto& [partition, share] = *heap.partitions.begin();
  const TopicPartition& name = catalog_.name(partition);
  const std::string of = places.size() > 1 ? fmt::format("of those in {}", name) : "of them";
  std::vector<StoryLine> moments{{share.first, fmt::format("it is {}", as.timed_by)}};
  if (heap.count > 1) moments[0].text = fmt::format("the first {} is {}", of, as.timed_by);
  if (share.last > share.first) {
    moments.push_back({share.last, fmt::format("the last {} is {}", of, as.timed_by)});
  }
  return {.check = as.check,
          .clause = as.clause,
          .message =
              fmt::format("{} {} {}", count_of(heap.count, as.noun), as.predicate, list_of(places)),
          .partition = name,
          .excuse = heap.ruling,
          .at = first,
          .role = as.role,
          .moments = std::move(moments)};
}

}  // namespace faultline::scenario
