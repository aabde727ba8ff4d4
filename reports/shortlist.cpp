#include "reports/shortlist.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "chaos/compare/ranking.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::report {
namespace {

using chaos::Figure;
using chaos::FigureSpec;
using chaos::Variant;

/// What a choice between good variants usually comes down to.
constexpr std::pair<Figure, std::string_view> deciding_figures[] = {
    {Figure::records_per_s, "records/s"},
    {Figure::steady_ack_p99, "ack p99, steady"},
    {Figure::steady_end_to_end_p99, "e2e p99, steady"},
    {Figure::fault_ack_p99, "ack p99, under faults"},
    {Figure::fault_end_to_end_p99, "e2e p99, under faults"},
    {Figure::lost, "lost"},
    {Figure::duplicated, "duplicated"},
    {Figure::failed, "failed"},
    {Figure::unavailable, "unavailable"},
    {Figure::rebalancing, "rebalancing"},
    {Figure::disk_bytes, "disk for each record"},
    {Figure::network_bytes, "network for each record"},
    {Figure::cross_rack_bytes, "cross-rack for each record"}};

/// Whether its `expect` demands that a check fail.
bool is_a_demonstration(const Variant& variant) {
  return std::ranges::any_of(variant.runs, [](const scenario::RunResult& run) {
    return std::ranges::any_of(run.violations, [](const scenario::Violation& violation) {
      return violation.expectation == scenario::Expectation::required || violation.clause == "held";
    });
  });
}

/// The mean over the seeds, of the value that it is ranked by. A median would hide a loss that only
/// some seeds have.
std::optional<double> mean_of(const FigureSpec& figure, const Variant& variant) {
  double sum = 0;
  double count = 0;
  for (const scenario::RunResult& run : variant.runs) {
    if (const auto value = chaos::ranked_value(figure, run)) {
      sum += *value;
      ++count;
    }
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

std::optional<TradeOff> trade_off_in_copies(const Variants& rivals) {
  const auto [fewest, most] = std::ranges::minmax(rivals, {}, &Variant::copies);
  if (fewest->copies == most->copies) return std::nullopt;
  TradeOff found{"copies at ack", to_text(most->copies), to_text(fewest->copies), {}};
  for (const Variant* rival : rivals) {
    if (rival->copies == most->copies) found.leaders.push_back(rival);
  }
  return found;
}

std::vector<TradeOff> trade_offs_among(const Variants& rivals) {
  if (rivals.empty()) return {};
  std::vector<TradeOff> found;
  if (auto copies = trade_off_in_copies(rivals)) found.push_back(std::move(*copies));
  for (const auto& [id, label] : deciding_figures) {
    const FigureSpec& figure = chaos::figures()[static_cast<std::size_t>(id)];
    std::vector<double> means;
    for (const Variant* rival : rivals) {
      if (const auto mean = mean_of(figure, *rival)) means.push_back(*mean);
    }
    if (means.size() < rivals.size()) continue;
    Variants leaders = leaders_in(figure, rivals);
    if (leaders.empty() || leaders.size() == rivals.size()) continue;
    auto [best, worst] = std::ranges::minmax(means);
    if (figure.more_is_better()) std::swap(best, worst);
    found.push_back(
        {label, to_text(best, figure.unit), to_text(worst, figure.unit), std::move(leaders)});
  }
  return found;
}

}  // namespace

Shortlist shortlist_of(const chaos::Comparison& comparison) {
  Shortlist list;
  for (const Variant& variant : comparison.variants) {
    if (variant.unbeaten()) list.variants.push_back(&variant);
  }
  if (std::ranges::any_of(comparison.variants, is_a_demonstration)) {
    list.heading = "This scenario expects a check to fail, so expect is no guide. Unbeaten";
  } else if (std::ranges::none_of(list.variants, &Variant::meets_expect)) {
    list.heading = "No unbeaten variant meets expect on every seed. Unbeaten";
  } else {
    list.heading = "Unbeaten, and meeting expect on every seed";
    list.recommended = true;
    std::erase_if(list.variants, [](const Variant* each) { return !each->meets_expect(); });
  }
  list.trade_offs = trade_offs_among(list.variants);
  return list;
}

std::string number_of(const Variant& variant, const chaos::Comparison& comparison) {
  return fmt::format("#{}", &variant - comparison.variants.data() + 1);
}

std::string numbers_of(const Variants& variants, const chaos::Comparison& comparison) {
  std::vector<std::string> all;
  for (const Variant* variant : variants) all.push_back(number_of(*variant, comparison));
  return scenario::list_of(all, all.size());
}

std::string broken_checks_text(const Variant& variant) {
  std::string checks;
  for (const scenario::CheckName check : broken_checks(variant)) {
    checks += fmt::format("{}{}", checks.empty() ? "" : ", ", name(check));
  }
  return checks;
}

}  // namespace faultline::report
