#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "chaos/hunt/distribution.hpp"
#include "chaos/hunt/seeds.hpp"
#include "scenarios/checks/result.hpp"
#include "scenarios/cluster/run.hpp"

/// What a hunt found, as plain data.
namespace faultline::chaos {

/// The seeds that failed in one way, and the repro of the lowest.
struct Failure {
  static constexpr std::size_t most_seeds_listed = 100;

  /// As the repro shows it.
  scenario::Violation violation;
  /// The run gave no verdict, or not the same twice. The violation's clause says which.
  bool internal = false;
  std::uint64_t count = 0;
  /// The lowest, in order. Never empty.
  std::vector<std::uint64_t> seeds;

  /// A path. Empty if the scenario could not be drawn, or not be written.
  std::string repro;
  std::uint64_t faults_before = 0;
  std::uint64_t faults_after = 0;
  std::uint64_t shrink_runs = 0;
  /// In a hunt for a defect: the repro fails in the same way with the switch off.
  bool fails_without_defect = false;

  /// `seed` is above those that were added before it.
  void add(std::uint64_t seed);

  bool operator==(const Failure&) const = default;
};

/// Whether two violations break the same rule for the same cause, whatever their numbers.
bool alike(const scenario::Violation& one, const scenario::Violation& other);

/// All that decides a seed's outcome. Results merge only if they agree in it.
struct HuntTerms {
  std::string version;
  /// The name and the checksum of the user's scenario. Empty if scenarios are generated.
  std::string scenario;
  std::string checksum;
  /// Empty for none.
  std::string defect;
  /// The most that shrinking one failure may take.
  std::uint64_t shrink_runs = 0;
  /// Multiples of this are run twice. With 0, none is.
  std::uint64_t recheck = 0;

  bool operator==(const HuntTerms&) const = default;
};

/// The only part of a result that differs between two hunts of the same seeds.
struct HuntTiming {
  Duration wall{};
  /// Of the seeds' runs, without reruns and shrinking.
  Duration cpu{};
  std::optional<Duration> first_find;

  bool operator==(const HuntTiming&) const = default;
};

struct HuntResult {
  HuntTerms terms;
  SeedSet seeds;
  bool interrupted = false;
  /// In order of their lowest seed.
  std::vector<Failure> failures;
  /// Has every probe, reached or not.
  scenario::ProbeHits probes;
  std::uint64_t rechecked = 0;

  // These are of the runs that finished.

  Distribution simulated_s;
  /// Acknowledged ones.
  Distribution records;
  /// Those that struck something.
  Distribution faults;
  std::uint64_t messages = 0;
  /// Of each seed with its trace hash. It is a sum, so shards' digests add up to the whole's.
  std::uint64_t trace_digest = 0;

  HuntTiming timing;

  /// Adds a finished run to the figures.
  void measure(const scenario::RunResult& run);
  /// Null if no failure is like `violation`.
  Failure* find(const scenario::Violation& violation);

  std::uint64_t failed_runs() const;
  std::uint64_t mean_messages() const;
  /// How many seeds were run up to the lowest that failed, itself included.
  std::optional<std::uint64_t> seeds_to_first_find() const;
  std::vector<std::string> probes_never_reached() const;

  bool operator==(const HuntResult&) const = default;
};

/// Why two of the results, given by position, do not belong together.
struct MergeConflict {
  std::size_t one;
  std::size_t other;
  /// As in: both ran seed 7
  std::string problem;
};

/// What one hunt of all their seeds would have given. There is at least one.
Result<HuntResult, MergeConflict> merge(std::span<const HuntResult> shards);

}  // namespace faultline::chaos
