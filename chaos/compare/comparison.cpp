#include "chaos/compare/comparison.hpp"

#include <fmt/core.h>

#include <cmath>

#include "scenarios/checks/wording.hpp"

namespace faultline::chaos {
namespace {

using scenario::Latency;
using scenario::PhaseFigures;
using scenario::RecordCounts;
using scenario::RunResult;
using scenario::Usage;

using Reading = std::optional<double>;
using Phase = PhaseFigures RunResult::*;
using Percentile = Duration Latency::*;

constexpr Phase steady = &RunResult::steady;
constexpr Phase under_faults = &RunResult::under_faults;
constexpr Percentile p50 = &Latency::p50;
constexpr Percentile p99 = &Latency::p99;

double in_millis(Duration time) { return to_seconds(time) * 1000; }

template <Phase phase>
Reading rate_in(const RunResult& run) {
  const scenario::Throughput& throughput = (run.*phase).throughput;
  return throughput.period > 0s ? Reading(throughput.records_per_s()) : std::nullopt;
}

template <Phase phase, Percentile percentile>
Reading ack_in(const RunResult& run) {
  const PhaseFigures& figures = run.*phase;
  return figures.acked > 0 ? Reading(in_millis(figures.ack_latency.*percentile)) : std::nullopt;
}

template <Phase phase, Percentile percentile>
Reading end_to_end_in(const RunResult& run) {
  const PhaseFigures& figures = run.*phase;
  return figures.consumed > 0 ? Reading(in_millis(figures.end_to_end.*percentile)) : std::nullopt;
}

template <std::int64_t RecordCounts::* count>
Reading counted(const RunResult& run) {
  return static_cast<double>(run.totals.records.*count);
}

template <std::uint64_t Usage::* bytes>
Reading used(const RunResult& run) {
  return static_cast<double>(run.usage.*bytes);
}

constexpr std::string_view whole_run = "Whole run";
constexpr std::string_view in_steady_state = "Steady state";
constexpr std::string_view in_trouble = "Under faults";
constexpr std::string_view harm = "Harm";
constexpr std::string_view traffic = "Traffic";

// clang-format off
constexpr std::array<FigureSpec, figure_count> figure_specs{{
  {Figure::records_per_s, "records_per_s", whole_run, "records/s", Unit::records_per_s,
   [](const RunResult& run) -> Reading { return run.totals.throughput.records_per_s(); }},
  {Figure::bytes_per_s, "bytes_per_s", whole_run, "bytes/s", Unit::bytes_per_s,
   [](const RunResult& run) -> Reading { return run.totals.throughput.bytes_per_s(); }},

  {Figure::steady_records_per_s, "steady_records_per_s", in_steady_state, "records/s",
   Unit::records_per_s, rate_in<steady>},
  {Figure::steady_ack_p50, "steady_ack_p50_ms", in_steady_state, "ack p50",
   Unit::milliseconds, ack_in<steady, p50>},
  {Figure::steady_ack_p99, "steady_ack_p99_ms", in_steady_state, "ack p99",
   Unit::milliseconds, ack_in<steady, p99>},
  {Figure::steady_end_to_end_p50, "steady_end_to_end_p50_ms", in_steady_state, "e2e p50",
   Unit::milliseconds, end_to_end_in<steady, p50>},
  {Figure::steady_end_to_end_p99, "steady_end_to_end_p99_ms", in_steady_state, "e2e p99",
   Unit::milliseconds, end_to_end_in<steady, p99>},

  {Figure::fault_records_per_s, "under_faults_records_per_s", in_trouble, "records/s",
   Unit::records_per_s, rate_in<under_faults>},
  {Figure::fault_ack_p50, "under_faults_ack_p50_ms", in_trouble, "ack p50",
   Unit::milliseconds, ack_in<under_faults, p50>},
  {Figure::fault_ack_p99, "under_faults_ack_p99_ms", in_trouble, "ack p99",
   Unit::milliseconds, ack_in<under_faults, p99>},
  {Figure::fault_end_to_end_p50, "under_faults_end_to_end_p50_ms", in_trouble, "e2e p50",
   Unit::milliseconds, end_to_end_in<under_faults, p50>},
  {Figure::fault_end_to_end_p99, "under_faults_end_to_end_p99_ms", in_trouble, "e2e p99",
   Unit::milliseconds, end_to_end_in<under_faults, p99>},

  {Figure::lost, "lost", harm, "lost", Unit::records, counted<&RecordCounts::lost>},
  {Figure::duplicated, "duplicated", harm, "duplicated", Unit::records,
   counted<&RecordCounts::duplicated>},
  {Figure::failed, "failed", harm, "failed", Unit::records, counted<&RecordCounts::failed>},
  {Figure::unavailable, "unavailable_ms", harm, "unavailable", Unit::milliseconds,
   [](const RunResult& run) -> Reading { return in_millis(run.totals.unavailable); }},
  {Figure::rebalancing, "rebalance_ms", harm, "rebalancing", Unit::milliseconds,
   [](const RunResult& run) -> Reading { return in_millis(run.rebalances.total); }},

  {Figure::disk_bytes, "disk_bytes", traffic, "disk", Unit::bytes, used<&Usage::disk_bytes>},
  {Figure::network_bytes, "network_bytes", traffic, "network", Unit::bytes,
   used<&Usage::network_bytes>},
  {Figure::cross_rack_bytes, "cross_rack_bytes", traffic, "cross-rack", Unit::bytes,
   used<&Usage::cross_rack_bytes>},
}};
// clang-format on

}  // namespace

std::span<const FigureSpec> figures() { return figure_specs; }

std::string to_text(double value, Unit unit) {
  switch (unit) {
    case Unit::milliseconds: return scenario::duration_text(Duration(std::llround(value * 1e6)));
    case Unit::bytes: return scenario::bytes_text(value);
    case Unit::bytes_per_s: return scenario::bytes_text(value) + "/s";
    case Unit::records:
    case Unit::records_per_s: break;
  }
  return scenario::amount_text(value);
}

std::string to_text(Copies copies) {
  if (copies.least == copies.usual) return std::to_string(copies.usual);
  return fmt::format("{} to {}", copies.least, copies.usual);
}

std::string_view name(Bottleneck::Kind kind) {
  switch (kind) {
    case Bottleneck::Kind::offered_rate: return "offered-rate";
    case Bottleneck::Kind::resource: return "resource";
    case Bottleneck::Kind::faults: return "faults";
    case Bottleneck::Kind::failed_sends: return "failed-sends";
    case Bottleneck::Kind::round_trips: return "round-trips";
  }
  return {};
}

std::string Comparison::label_of(const Variant& variant) const {
  std::string label;
  for (std::size_t key = 0; key < keys.size(); ++key) {
    label += fmt::format("{}{}={}", key > 0 ? " " : "", keys[key], variant.values[key]);
  }
  return label;
}

}  // namespace faultline::chaos
