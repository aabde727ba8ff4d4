#include "chaos/compare/ranking.hpp"

#include <algorithm>
#include <cmath>

namespace faultline::chaos {
namespace {

enum class Standing : std::uint8_t { worse, level, better };

/// Nobody would choose between two variants for less.
constexpr double share_that_matters = 0.05;
/// A stall makes batches larger, which saves up to a tenth of the bytes and is no merit.
constexpr double share_of_traffic_that_matters = 0.15;
constexpr double outage_ms_that_matter = 100;

/// Student's t at 99%, one-sided, by degrees of freedom from 1. A variant has twenty figures in
/// which to be lucky, so 95% would not do.
constexpr double critical_t[] = {31.82, 6.96, 4.54, 3.75, 3.36, 3.14, 3.00, 2.90, 2.82, 2.76,
                                 2.72,  2.68, 2.65, 2.62, 2.60, 2.58, 2.57, 2.55, 2.54, 2.53};

/// The least difference that counts, where the figure is about `size`.
double margin_for(const FigureSpec& figure, double size) {
  if (figure.unit == Unit::bytes) return share_of_traffic_that_matters * size;
  const bool is_outage =
      figure.figure == Figure::unavailable || figure.figure == Figure::rebalancing;
  return std::max(share_that_matters * size, is_outage ? outage_ms_that_matter : 0);
}

/// A paired t-test. A single seed shows no noise to test against.
bool is_beyond_noise(const std::vector<double>& leads, double mean, std::size_t seeds) {
  if (leads.size() == 1) return seeds == 1;
  double squares = 0;
  for (const double lead : leads) squares += (lead - mean) * (lead - mean);
  const auto count = static_cast<double>(leads.size());
  const double standard_error = std::sqrt(squares / (count - 1) / count);
  return mean > standard_error * critical_t[std::min(leads.size() - 1, std::size(critical_t)) - 1];
}

/// A record that is lost or duplicated is not noise, however few the seeds that show it.
bool is_spotless(Figure figure, const Variant& variant) {
  return (figure == Figure::lost || figure == Figure::duplicated) && variant[figure]->most == 0;
}

Standing standing_in(const FigureSpec& figure, const Variant& one, const Variant& other) {
  // What was never put to the test cannot count as passed.
  if (other[figure.figure] && !one[figure.figure]) return Standing::worse;
  std::vector<double> leads;
  double total_lead = 0;
  double total_size = 0;
  for (std::size_t seed = 0; seed < one.runs.size(); ++seed) {
    const auto ours = ranked_value(figure, one.runs[seed]);
    const auto theirs = ranked_value(figure, other.runs[seed]);
    if (!ours || !theirs) continue;
    total_lead += leads.emplace_back(figure.more_is_better() ? *ours - *theirs : *theirs - *ours);
    total_size += std::max(*ours, *theirs);
  }
  if (leads.empty()) return Standing::level;

  const auto count = static_cast<double>(leads.size());
  const double margin = margin_for(figure, total_size / count);
  const double lead = total_lead / count;
  if (lead < -margin) return Standing::worse;
  if (lead > margin && is_spotless(figure.figure, one)) return Standing::better;
  return lead > margin && is_beyond_noise(leads, lead, one.runs.size()) ? Standing::better
                                                                        : Standing::level;
}

std::size_t faults_that_missed(const Variant& variant) {
  std::size_t count = 0;
  for (const scenario::RunResult& run : variant.runs) count += run.faults_that_hit_nothing.size();
  return count;
}

/// A win may give up a trifle in several figures, so wins can go round in a circle.
bool is_in_a_circle(std::size_t index, std::span<const Variant> variants) {
  std::optional<std::size_t> winner = variants[index].beaten_by;
  for (std::size_t steps = 0; winner && winner != index && steps < variants.size(); ++steps) {
    winner = variants[*winner].beaten_by;
  }
  return winner == index;
}

}  // namespace

std::optional<double> ranked_value(const FigureSpec& figure, const scenario::RunResult& run) {
  const auto value = figure.of(run);
  if (!value || figure.unit != Unit::bytes) return value;
  const auto records = static_cast<double>(run.totals.throughput.records);
  return records > 0 ? std::optional(*value / records) : std::nullopt;
}

std::set<scenario::CheckName> broken_checks(const Variant& variant) {
  std::set<scenario::CheckName> checks;
  for (const scenario::RunResult& run : variant.runs) {
    for (const scenario::Violation& violation : run.violations) {
      if (violation.clause != "held") checks.insert(violation.check);
    }
  }
  return checks;
}

bool beats(const Variant& one, const Variant& other) {
  if (one.skipped || other.skipped || !one.copies.covers(other.copies)) return false;
  bool ahead = one.copies != other.copies;
  for (const FigureSpec& figure : figures()) {
    const Standing standing = standing_in(figure, one, other);
    if (standing == Standing::worse) return false;
    ahead |= standing == Standing::better;
  }
  // The checks take in what no figure shows, such as reordering.
  return ahead && faults_that_missed(one) <= faults_that_missed(other) &&
         std::ranges::includes(broken_checks(other), broken_checks(one));
}

void rank(std::span<Variant> variants) {
  for (Variant& variant : variants) {
    const auto winner =
        std::ranges::find_if(variants, [&](const Variant& other) { return beats(other, variant); });
    if (winner != variants.end()) variant.beaten_by = winner - variants.begin();
  }
  // It is more use to hear of a winner that is worth choosing.
  for (Variant& variant : variants) {
    const auto best = std::ranges::find_if(
        variants, [&](const Variant& other) { return other.unbeaten() && beats(other, variant); });
    if (best != variants.end()) variant.beaten_by = best - variants.begin();
  }
  std::vector<std::size_t> level;
  for (std::size_t index = 0; index < variants.size(); ++index) {
    if (is_in_a_circle(index, variants)) level.push_back(index);
  }
  for (const std::size_t index : level) variants[index].beaten_by.reset();
}

std::vector<const Variant*> leaders_in(const FigureSpec& figure,
                                       std::span<const Variant* const> rivals) {
  std::vector<const Variant*> leaders;
  for (const Variant* variant : rivals) {
    const auto is_better = [&](const Variant* rival) {
      return standing_in(figure, *rival, *variant) == Standing::better;
    };
    if (std::ranges::none_of(rivals, is_better)) leaders.push_back(variant);
  }
  return leaders;
}

}  // namespace faultline::chaos
