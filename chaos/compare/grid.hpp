#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/model/load.hpp"

/// From a scenario and the --vary options to a scenario for each combination.
namespace faultline::chaos {

inline constexpr std::size_t max_combinations = 1'000;

struct Axis {
  std::string key;
  std::vector<std::string> values;
};

/// Each of `options` is KEY=V1,V2... A comma in quotes, brackets or braces is part of its value.
/// Options with the same key add up.
Result<std::vector<Axis>, scenario::LoadError> parse_axes(const std::vector<std::string>& options);

struct Combination {
  /// For each axis.
  std::vector<std::string> values;
  /// None if it cannot exist, and then `obstacle` says why.
  std::optional<scenario::Loaded> loaded;
  std::string obstacle;

  bool exists() const { return loaded.has_value(); }
};

struct Grid {
  std::string source;
  std::vector<std::string> overrides;
  std::vector<Axis> axes;
  /// The last axis changes fastest. At least one can exist.
  std::vector<Combination> combinations;
  /// The loader's, each once.
  std::vector<std::string> warnings;

  /// How many of the combinations exist.
  std::size_t variants() const { return std::ranges::count_if(combinations, &Combination::exists); }
};

/// Refuses a grid in which nothing can exist, and a value that is wrong in itself. One that only
/// clashes with the rest of the scenario has its combinations skipped.
Result<Grid, scenario::LoadError> load_grid(std::string_view text, const std::string& source,
                                            const std::vector<std::string>& overrides,
                                            std::vector<Axis> axes);

}  // namespace faultline::chaos
