#include "chaos/hunt/result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/runtime/random.hpp"

namespace faultline::chaos {
namespace {

/// A result has an entry for each node that a fault hit.
std::size_t faults_that_struck(const scenario::RunResult& run) {
  std::set<std::pair<Duration, std::string>> distinct;
  for (const scenario::AppliedFault& fault : run.faults) distinct.emplace(fault.at, fault.kind);
  return distinct.size();
}

std::optional<std::string> disagreement(const HuntResult& one, const HuntResult& other) {
  const auto terms_of = [](const HuntTerms& terms) {
    const std::string subject =
        terms.checksum.empty() ? "generated" : terms.scenario + ", checksum " + terms.checksum;
    return std::vector<std::pair<std::string_view, std::string>>{
        {"version", terms.version},
        {"scenario", subject},
        {"--defect", terms.defect.empty() ? "none" : terms.defect},
        {"--shrink-runs", std::to_string(terms.shrink_runs)},
        {"--recheck", std::to_string(terms.recheck)}};
  };
  const auto ours = terms_of(one.terms);
  const auto theirs = terms_of(other.terms);
  if (const auto [our, their] = std::ranges::mismatch(ours, theirs); our != ours.end()) {
    return fmt::format("they differ in {}: {} and {}", our->first, our->second, their->second);
  }
  const auto name = &scenario::ProbeHits::value_type::first;
  if (std::ranges::equal(one.probes, other.probes, {}, name, name)) return std::nullopt;
  return "they come from builds with different probes";
}

void absorb(Failure& known, Failure other) {
  if (other.seeds.front() < known.seeds.front()) std::swap(known, other);
  known.count += other.count;
  known.seeds.insert(known.seeds.end(), other.seeds.begin(), other.seeds.end());
  std::ranges::sort(known.seeds);
  known.seeds.resize(std::min(known.seeds.size(), Failure::most_seeds_listed));
}

/// Shards are taken to have run side by side.
void absorb(HuntTiming& whole, const HuntTiming& shard) {
  whole.wall = std::max(whole.wall, shard.wall);
  whole.cpu += shard.cpu;
  if (!shard.first_find) return;
  whole.first_find = std::min(whole.first_find.value_or(forever), *shard.first_find);
}

void absorb(HuntResult& whole, const HuntResult& shard) {
  whole.interrupted |= shard.interrupted;
  for (const Failure& failure : shard.failures) {
    if (Failure* known = whole.find(failure.violation)) {
      absorb(*known, failure);
    } else {
      whole.failures.push_back(failure);
    }
  }
  for (const auto& [probe, hits] : shard.probes) whole.probes[probe] += hits;
  whole.rechecked += shard.rechecked;
  whole.simulated_s.add(shard.simulated_s);
  whole.records.add(shard.records);
  whole.faults.add(shard.faults);
  whole.messages += shard.messages;
  whole.trace_digest += shard.trace_digest;
  absorb(whole.timing, shard.timing);
}

}  // namespace

void Failure::add(std::uint64_t seed) {
  ++count;
  if (seeds.size() < most_seeds_listed) seeds.push_back(seed);
}

bool alike(const scenario::Violation& one, const scenario::Violation& other) {
  return one.check == other.check && one.clause == other.clause && one.cause == other.cause;
}

void HuntResult::measure(const scenario::RunResult& run) {
  simulated_s.add(run.simulation.simulated / 1s);
  records.add(run.totals.records.acked);
  faults.add(faults_that_struck(run));
  messages += run.simulation.messages;
  trace_digest += Random(Random(run.seed)() ^ run.trace_hash)();
  timing.cpu += run.simulation.cpu;
}

Failure* HuntResult::find(const scenario::Violation& violation) {
  const auto found = std::ranges::find_if(
      failures, [&](const Failure& known) { return alike(known.violation, violation); });
  return found == failures.end() ? nullptr : &*found;
}

std::uint64_t HuntResult::failed_runs() const {
  std::uint64_t failed = 0;
  for (const Failure& failure : failures) failed += failure.count;
  return failed;
}

std::uint64_t HuntResult::mean_messages() const {
  return messages / std::max<std::uint64_t>(records.size(), 1);
}

std::optional<std::uint64_t> HuntResult::seeds_to_first_find() const {
  if (failures.empty()) return std::nullopt;
  return seeds.count_up_to(failures.front().seeds.front());
}

std::vector<std::string> HuntResult::probes_never_reached() const {
  std::vector<std::string> names;
  for (const auto& [probe, hits] : probes) {
    if (hits == 0) names.push_back(probe);
  }
  return names;
}

Result<HuntResult, MergeConflict> merge(std::span<const HuntResult> shards) {
  HuntResult whole{.terms = shards.front().terms};
  std::vector<SeedSet> sets;
  for (const HuntResult& shard : shards) {
    if (auto problem = disagreement(shards.front(), shard)) {
      return MergeConflict{0, sets.size(), std::move(*problem)};
    }
    sets.push_back(shard.seeds);
    absorb(whole, shard);
  }
  auto seeds = join(sets);
  if (!seeds) {
    const auto [seed, one, other] = seeds.error();
    return MergeConflict{one, other, fmt::format("both ran seed {}", seed)};
  }
  whole.seeds = std::move(*seeds);
  std::ranges::sort(whole.failures, {}, [](const Failure& each) { return each.seeds.front(); });
  return whole;
}

}  // namespace faultline::chaos
