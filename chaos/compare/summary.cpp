#include "chaos/compare/summary.hpp"

#include <algorithm>
#include <map>

namespace faultline::chaos {
namespace {

using scenario::CheckName;
using scenario::RunResult;

/// Start-up, bursts and uneven turns keep a resource that is the limit from being busy throughout.
constexpr double saturated_permille = 850;
/// The rest may be on their way when the time is up.
constexpr double share_that_meets_the_load = 0.95;
/// A backlog that grows in steady state soon passes this.
constexpr Duration latency_of_keeping_up = 1s;

bool is_paced(const scenario::Scenario& scenario) {
  return std::ranges::all_of(
      scenario.producers, [](const auto& producer) { return producer.records_per_s.has_value(); });
}

/// By how much the load at full flow exceeds its mean, which takes in stalls and idle spells.
double peak_to_mean(const RunResult& run, const scenario::Scenario& scenario) {
  Duration active{};
  for (const scenario::ProducerSpec& producer : scenario.producers) {
    const Duration life = std::min(producer.stop, scenario.duration) - producer.start;
    active = std::max(active, producer.spells.active_within(life));
  }
  const double mean = run.totals.throughput.records_per_s();
  if (mean == 0 || active == 0s) return 1;
  return std::max({1.0, run.steady.throughput.records_per_s() / mean,
                   to_seconds(scenario.duration) / to_seconds(active)});
}

Bottleneck::Kind kind_of_limit(const RunResult& run, const scenario::Scenario& scenario) {
  using enum Bottleneck::Kind;
  const auto& [sent, acked, failed, consumed, redelivered, lost, duplicated] = run.totals.records;
  const double busy = run.usage.loads.empty() ? 0 : run.usage.loads.front().busy_permille;
  if (busy >= saturated_permille) return resource;

  const bool paced = is_paced(scenario);
  const double enough = share_that_meets_the_load * static_cast<double>(sent);
  if (paced && static_cast<double>(run.totals.throughput.records) >= enough) return offered_rate;
  const bool troubled = run.under_faults.throughput.period > 0s;
  const bool kept_up = paced && run.steady.ack_latency.p99 < latency_of_keeping_up;
  if (troubled && (kept_up || run.steady.acked == 0)) return faults;
  if (busy * peak_to_mean(run, scenario) >= saturated_permille) return resource;
  return static_cast<double>(sent - failed) < enough ? failed_sends : round_trips;
}

std::string_view words_for(Bottleneck::Kind kind) {
  switch (kind) {
    case Bottleneck::Kind::offered_rate: return "the offered rate";
    case Bottleneck::Kind::faults: return "the faults";
    case Bottleneck::Kind::failed_sends: return "failed sends";
    case Bottleneck::Kind::round_trips: return "round trips";
    case Bottleneck::Kind::resource: break;
  }
  return {};
}

std::optional<Spread> spread_of(const FigureSpec& figure, const std::vector<RunResult>& runs) {
  std::vector<double> values;
  for (const RunResult& run : runs) {
    if (const auto value = figure.of(run)) values.push_back(*value);
  }
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  const double median = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
  return Spread{values.front(), median, values.back()};
}

const RunResult& median_run(const std::vector<RunResult>& runs) {
  std::multimap<std::int64_t, const RunResult*> ranked;
  for (const RunResult& run : runs) ranked.emplace(run.totals.throughput.records, &run);
  return *std::next(ranked.begin(), (std::ssize(runs) - 1) / 2)->second;
}

Copies copies_at_ack(const scenario::ProducerSpec& producer, const scenario::Scenario& scenario) {
  if (producer.settings.acks == Acks::none) return {0, 0};
  const scenario::TopicSpec* topic = scenario.find_topic(producer.topic);
  if (producer.settings.acks != Acks::all || topic == nullptr) return {1, 1};
  const std::int32_t replicas = topic->replication_factor;
  return {replicas, std::min<std::int32_t>(replicas, topic->settings.min_insync_replicas)};
}

Copies fewest_copies(const scenario::Scenario& scenario) {
  std::optional<Copies> fewest;
  for (const scenario::ProducerSpec& producer : scenario.producers) {
    const Copies own = copies_at_ack(producer, scenario);
    const Copies so_far = fewest.value_or(own);
    fewest = {std::min(own.usual, so_far.usual), std::min(own.least, so_far.least)};
  }
  return fewest.value_or(Copies());
}

std::string miss_of(const scenario::Violation& violation) {
  if (violation.clause == "held") return fmt::format("{} held", name(violation.check));
  const bool is_figure = violation.check == CheckName::throughput ||
                         violation.check == CheckName::latency ||
                         violation.check == CheckName::availability;
  return is_figure ? violation.clause : std::string(name(violation.check));
}

}  // namespace

Bottleneck find_bottleneck(const RunResult& run, const scenario::Scenario& scenario) {
  Bottleneck found{.kind = kind_of_limit(run, scenario)};
  found.text = words_for(found.kind);
  if (run.usage.loads.empty()) return found;
  const auto& [node, resource, busy_permille] = found.busiest.emplace(run.usage.loads.front());
  const int percent = (busy_permille + 5) / 10;
  if (found.kind == Bottleneck::Kind::resource) {
    found.text = fmt::format("{} of {} ({}%)", name(resource), node, percent);
  } else if (found.kind != Bottleneck::Kind::failed_sends) {
    found.text += fmt::format(" (busiest: {}, {}%)", name(resource),
                              percent > 0 ? std::to_string(percent) : "<1");
  }
  return found;
}

void summarise(Variant& variant, const scenario::Scenario& scenario) {
  std::ranges::transform(figures(), variant.spreads.begin(),
                         [&](const FigureSpec& figure) { return spread_of(figure, variant.runs); });
  variant.bottleneck = find_bottleneck(median_run(variant.runs), scenario);
  variant.copies = fewest_copies(scenario);
  variant.passes = std::ranges::count_if(variant.runs, &RunResult::passed);
  for (const RunResult& run : variant.runs) {
    for (const scenario::Violation& violation : run.violations) {
      if (violation.expectation != scenario::Expectation::none) continue;
      std::string miss = miss_of(violation);
      if (std::ranges::count(variant.misses, miss) == 0) variant.misses.push_back(std::move(miss));
    }
  }
}

}  // namespace faultline::chaos
