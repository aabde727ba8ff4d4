#include "chaos/hunt/shrink.hpp"

#include <algorithm>

#include "core/runtime/assert.hpp"
#include "scenarios/model/load.hpp"
#include "scenarios/model/write.hpp"

namespace faultline::chaos {
namespace {

/// Later rounds seldom gain anything, and the runs are better spent on simplifying.
constexpr int most_rounds = 2;
/// With more faults than this a repro is hard to follow, and worth more tries on other seeds.
constexpr std::size_t few_faults = 3;

/// How a list of reductions is gone through.
struct Stride {
  /// How many are applied together.
  std::size_t together = 1;
  /// On how many fresh seeds each candidate is tried, in place of the specimen's own.
  std::size_t other_seeds = 0;

  std::size_t tries() const { return std::max<std::size_t>(other_seeds, 1); }
};

constexpr Stride on_a_few_seeds{.other_seeds = 3};
constexpr Stride on_more_seeds{.other_seeds = 8};

class Shrinker {
 public:
  Shrinker(Latitude latitude, std::uint64_t most_runs, const Oracle& oracle)
      : latitude_(latitude), most_runs_(most_runs), oracle_(oracle) {}

  Shrunk shrink(scenario::JsonNode document, scenario::RunResult result) {
    adopt(std::move(document), std::move(result));
    for (int round = 0; round < most_rounds; ++round) {
      const std::uint64_t gains_before = gains_;
      take_away();
      if (gains_ == gains_before) break;
    }
    // By now runs are cheap. And the layout, like a fault, can be needed only for its timing.
    if (latitude_ >= Latitude::load) sweep(drop_parts, on_a_few_seeds);
    if (latitude_ == Latitude::everything) sweep(shrink_cluster, on_a_few_seeds);
    sweep(simplify_faults);
    take_away();
    return {std::move(best_), runs_};
  }

 private:
  /// Faults go first, since they matter most to a reader, and then what makes each run cheaper.
  void take_away() {
    bisect(drop_faults);
    if (latitude_ >= Latitude::load) sweep(shorten_run);
    // Taking a fault out shifts all that follows it, so a needless one can look needed.
    sweep(drop_faults, best_.scenario.faults.size() > few_faults ? on_more_seeds : on_a_few_seeds);
    if (latitude_ >= Latitude::load) sweep(drop_parts);
    if (latitude_ == Latitude::everything) {
      sweep(shrink_cluster);
      bisect(drop_settings);
    }
    if (latitude_ >= Latitude::load) sweep(lighten_load);
  }

  /// All together, then by halves, and so on down to one at a time.
  void bisect(Reductions& list) {
    std::size_t together = list(best_).size();
    while (together > 1) {
      sweep(list, {.together = together});
      together = std::min((together + 1) / 2, list(best_).size());
    }
    sweep(list);
  }

  /// Once through the list. After a gain it is made anew, and taken up at the same place.
  void sweep(Reductions& list, Stride stride = {}) {
    for (std::size_t next = 0;;) {
      const std::vector<Reduction> reductions = list(best_);
      if (next >= reductions.size()) return;
      const auto passed_over = try_in_turn(std::span(reductions).subspan(next), stride);
      if (!passed_over) return;
      next += *passed_over;
    }
  }

  /// Adopts the first candidate that still fails, and returns how many reductions came before it.
  std::optional<std::size_t> try_in_turn(std::span<const Reduction> reductions, Stride stride) {
    const auto start_of = [&](std::size_t index) {
      return index / stride.tries() * stride.together;
    };
    const auto candidate = [&, first_seed = runs_ + 1](std::size_t index) {
      const auto rest = reductions.subspan(start_of(index));
      return reduced(rest.first(std::min(stride.together, rest.size())),
                     stride.other_seeds > 0 ? first_seed + index : best_.scenario.seed);
    };
    const std::size_t stretches = (reductions.size() + stride.together - 1) / stride.together;
    const std::size_t count = std::min(stretches * stride.tries(), most_runs_ - runs_);
    auto found = oracle_(count, [&](std::size_t index) { return if_sound(candidate(index)); });
    runs_ += found ? found->index + 1 : count;
    if (!found) return std::nullopt;
    adopt(candidate(found->index), std::move(found->result));
    ++gains_;
    return start_of(found->index);
  }

  scenario::JsonNode reduced(std::span<const Reduction> reductions, std::uint64_t seed) const {
    Draft draft{best_.document, best_.scenario.faults};
    std::for_each(reductions.rbegin(), reductions.rend(), [&](const auto& each) { each(draft); });
    draft.document.set("faults", scenario::to_json(draft.faults));
    draft.document.set("seed", scenario::json_integer(seed));
    return std::move(draft.document);
  }

  /// A repro should not open with warnings of the shrinker's making.
  std::optional<scenario::Scenario> if_sound(scenario::JsonNode document) const {
    auto loaded = scenario::load_document(std::move(document), "repro");
    if (!loaded || loaded->warnings.size() > warnings_) return std::nullopt;
    return std::move(loaded->scenario);
  }

  void adopt(scenario::JsonNode document, scenario::RunResult result) {
    auto loaded = scenario::load_document(document, "repro");
    FAULTLINE_ASSERT(loaded, "a scenario that has run does not load: {}", loaded.error().message);
    // The loader has put them in order of time.
    document.set("faults", scenario::to_json(loaded->scenario.faults));
    warnings_ = loaded->warnings.size();
    best_ = {std::move(document), std::move(loaded->scenario), std::move(result)};
  }

  Latitude latitude_;
  std::uint64_t most_runs_;
  const Oracle& oracle_;
  Specimen best_;
  std::size_t warnings_ = 0;
  std::uint64_t runs_ = 0;
  std::uint64_t gains_ = 0;
};

}  // namespace

Latitude latitude_for(const scenario::Violation& violation) {
  using enum scenario::CheckName;
  if (violation.cause == scenario::Cause::bug) return Latitude::everything;
  const scenario::CheckName check = violation.check;
  const bool is_figure = check == throughput || check == latency || check == availability;
  return is_figure ? Latitude::faults : Latitude::load;
}

Shrunk shrink(scenario::JsonNode document, scenario::RunResult result, Latitude latitude,
              std::uint64_t most_runs, const Oracle& oracle) {
  return Shrinker(latitude, most_runs, oracle).shrink(std::move(document), std::move(result));
}

}  // namespace faultline::chaos
