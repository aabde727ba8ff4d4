#include "chaos/hunt/seeds.hpp"

#include <algorithm>
#include <map>

namespace faultline::chaos {

std::uint64_t SeedSpan::size() const { return std::min((last - first) / step, UINT64_MAX - 1) + 1; }

std::optional<SeedSpan> share_of(Shard shard, std::uint64_t first, std::uint64_t last) {
  const std::uint64_t wait = (shard.number + shard.count - first % shard.count) % shard.count;
  if (wait > last - first) return std::nullopt;
  first += wait;
  return SeedSpan{first, last - (last - first) % shard.count, shard.count};
}

void SeedSet::add(std::uint64_t seed) {
  if (!spans_.empty()) {
    SeedSpan& latest = spans_.back();
    if (latest.first == latest.last) latest.step = seed - latest.last;
    if (seed - latest.last == latest.step) {
      latest.last = seed;
      return;
    }
  }
  spans_.push_back({seed, seed});
}

std::uint64_t SeedSet::count_up_to(std::uint64_t seed) const {
  std::uint64_t count = 0;
  for (const auto& [first, last, step] : spans_) {
    if (first <= seed) count += SeedSpan{first, std::min(last, seed), step}.size();
  }
  return count;
}

Result<SeedSet, Overlap> join(std::span<const SeedSet> sets) {
  struct Cursor {
    std::size_t set;
    std::size_t span;
  };
  std::multimap<std::uint64_t, Cursor> by_next_seed;
  const auto enter = [&](Cursor cursor) {
    const std::vector<SeedSpan>& spans = sets[cursor.set].spans();
    if (cursor.span < spans.size()) by_next_seed.emplace(spans[cursor.span].first, cursor);
  };
  for (std::size_t set = 0; set < sets.size(); ++set) enter({set, 0});

  SeedSet all;
  while (!by_next_seed.empty()) {
    const auto [seed, cursor] = *by_next_seed.begin();
    by_next_seed.erase(by_next_seed.begin());
    if (const auto twin = by_next_seed.find(seed); twin != by_next_seed.end()) {
      return Overlap{seed, cursor.set, twin->second.set};
    }
    all.add(seed);
    const SeedSpan& span = sets[cursor.set].spans()[cursor.span];
    if (seed < span.last) {
      by_next_seed.emplace(seed + span.step, cursor);
    } else {
      enter({cursor.set, cursor.span + 1});
    }
  }
  return all;
}

}  // namespace faultline::chaos
