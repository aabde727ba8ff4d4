#pragma once

#include <functional>
#include <optional>
#include <string>

#include "scenarios/checks/result.hpp"
#include "scenarios/model/load.hpp"

namespace faultline::chaos {

/// What a hunt runs for each seed, and what it takes for a failure.
class Quarry {
 public:
  /// Whole scenarios, as JSON text. Their settings may well be unsafe, so only bugs count.
  static Quarry generated(std::function<std::string(std::uint64_t seed)> generate);

  /// A user's self-contained scenario, with faults drawn within its `chaos` or the default one.
  /// Whatever it does not allow counts.
  static Result<Quarry, scenario::LoadError> within(scenario::JsonNode document,
                                                    const std::string& source);

  /// A user's scenario with explicit faults, and no others.
  static Quarry exactly(scenario::JsonNode document, std::string name);

  /// Both are empty if scenarios are generated.
  const std::string& name() const { return name_; }
  const std::string& checksum() const { return checksum_; }

  /// A self-contained scenario with this seed and explicit faults.
  scenario::JsonNode draw(std::uint64_t seed) const;

  /// The violations of `run` that count, the gravest first. An assertion gets the place in the
  /// source where it fired as its clause.
  std::vector<scenario::Violation> failures_of(const scenario::RunResult& run) const;

 private:
  std::function<scenario::JsonNode(std::uint64_t seed)> draw_;
  bool only_bugs_count_ = false;
  std::string name_;
  std::string checksum_;
};

}  // namespace faultline::chaos
