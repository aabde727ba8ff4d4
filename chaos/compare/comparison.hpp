#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/checks/result.hpp"

/// The outcome of `faultline compare`, as plain data.
namespace faultline::chaos {

enum class Figure : std::uint8_t {
  records_per_s,
  bytes_per_s,
  steady_records_per_s,
  steady_ack_p50,
  steady_ack_p99,
  steady_end_to_end_p50,
  steady_end_to_end_p99,
  fault_records_per_s,
  fault_ack_p50,
  fault_ack_p99,
  fault_end_to_end_p50,
  fault_end_to_end_p99,
  lost,
  duplicated,
  failed,
  unavailable,
  rebalancing,
  disk_bytes,
  network_bytes,
  cross_rack_bytes,
};
inline constexpr std::size_t figure_count = static_cast<std::size_t>(Figure::cross_rack_bytes) + 1;

/// More is better of the two rates, and less of the rest.
enum class Unit : std::uint8_t { records_per_s, bytes_per_s, milliseconds, records, bytes };

struct FigureSpec {
  Figure figure;
  /// In JSON and CSV: "steady_ack_p99_ms".
  std::string_view key;
  /// Figures of one section follow each other: "Steady state".
  std::string_view section;
  /// Within its section: "ack p99".
  std::string_view title;
  Unit unit;
  /// None if the run has no such figure, as one without faults has none under faults.
  std::optional<double> (*of)(const scenario::RunResult&);

  bool more_is_better() const { return unit == Unit::records_per_s || unit == Unit::bytes_per_s; }
};

/// In the order of Figure.
std::span<const FigureSpec> figures();

/// For people: "12,400", "3.1 ms", "18.2 s", "1.4 GB".
std::string to_text(double value, Unit unit);

/// One figure across the seeds that have it.
struct Spread {
  double least = 0;
  double median = 0;
  double most = 0;
};

/// What keeps a variant from acknowledging more.
struct Bottleneck {
  enum class Kind : std::uint8_t {
    offered_rate,  ///< the load is met, and nothing is saturated
    resource,      ///< `busiest` is saturated
    faults,        ///< the load is met in steady state only
    failed_sends,  ///< records are refused, whatever the load
    round_trips,   ///< the load is not met though nothing is saturated
  };

  Kind kind = Kind::offered_rate;
  /// In the median seed.
  std::optional<scenario::Load> busiest;
  /// For a table's cell: "disk of broker-2 (98%)".
  std::string text;
};

/// As in JSON: "offered-rate".
std::string_view name(Bottleneck::Kind kind);

/// How many brokers have a record when it is acknowledged, for the producer that asks for the
/// fewest. The faults of a few seeds may never put that to the test, so it is ranked by itself.
struct Copies {
  /// While every replica is in sync.
  std::int32_t usual = 0;
  std::int32_t least = 0;

  bool covers(Copies other) const { return usual >= other.usual && least >= other.least; }
  auto operator<=>(const Copies&) const = default;
};

/// "1", or "2 to 3".
std::string to_text(Copies copies);

/// One combination of values.
struct Variant {
  /// For each of Comparison::keys, as it was typed.
  std::vector<std::string> values;
  /// Why it cannot exist, or could not be run. If so, the rest is empty.
  std::optional<std::string> skipped;

  /// For each of Comparison::seeds.
  std::vector<scenario::RunResult> runs;
  /// By Figure.
  std::array<std::optional<Spread>, figure_count> spreads;
  Bottleneck bottleneck;
  Copies copies;

  /// One of Comparison::variants that beats it. See ranking.hpp.
  std::optional<std::size_t> beaten_by;
  /// How many runs pass, which takes the checks and the scenario's `expect`.
  std::size_t passes = 0;
  /// What the others fail on: "durability", "max_ack_p99".
  std::vector<std::string> misses;

  const std::optional<Spread>& operator[](Figure figure) const {
    return spreads[static_cast<std::size_t>(figure)];
  }
  bool unbeaten() const { return !skipped && !beaten_by; }
  bool meets_expect() const { return !skipped && passes == runs.size(); }
};

struct Comparison {
  std::string scenario;
  /// See scenario::Scenario. The overrides are those that all variants share.
  std::string source;
  std::vector<std::string> overrides;
  std::vector<std::string> keys;
  std::vector<std::uint64_t> seeds;
  /// The last key's values change fastest.
  std::vector<Variant> variants;
  /// Whether each seed planned the same faults for every variant.
  bool same_fault_plans = true;
  /// How far the figures can be trusted, in full sentences.
  std::vector<std::string> notes;

  /// "acks=all partitions=6"
  std::string label_of(const Variant& variant) const;
};

}  // namespace faultline::chaos
