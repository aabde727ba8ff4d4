#include "chaos/compare/grid.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/settings/text.hpp"
#include "scenarios/model/limits.hpp"
#include "scenarios/model/write.hpp"

namespace faultline::chaos {
namespace {

using scenario::JsonNode;
using scenario::LoadError;

/// None if a quote or a bracket is left open.
std::optional<std::vector<std::string>> split_values(std::string_view text) {
  std::vector<std::string> values(1);
  int depth = 0;
  bool quoted = false;
  bool escaped = false;
  for (const char letter : text) {
    if (quoted) {
      quoted = escaped || letter != '"';
      escaped = !escaped && letter == '\\';
    } else if (letter == '"') {
      quoted = true;
    } else if (letter == '[' || letter == '{') {
      ++depth;
    } else if ((letter == ']' || letter == '}') && depth > 0) {
      --depth;
    } else if (letter == ',' && depth == 0) {
      values.emplace_back();
      continue;
    }
    values.back() += letter;
  }
  return quoted || depth > 0 ? std::nullopt : std::optional(std::move(values));
}

/// Returns what is wrong with `option`, if anything is.
std::optional<std::string> add_axis(std::string_view option, std::vector<Axis>& axes) {
  const std::size_t equals = option.find('=');
  const std::string key(trim(option.substr(0, equals)));
  if (equals == std::string_view::npos || key.empty()) return "expected KEY=V1,V2...";
  if (key == "seed") return "every variant runs on the same seeds; give them with --seeds A..B";
  const auto values = split_values(option.substr(equals + 1));
  if (!values) return "a quote or a bracket is left open";

  const auto known = std::ranges::find(axes, key, &Axis::key);
  Axis& axis = known != axes.end() ? *known : axes.emplace_back(Axis{key});
  for (const std::string& untrimmed : *values) {
    const std::string_view value = trim(untrimmed);
    if (value.empty()) return R"(a value is missing; the empty string is "")";
    if (std::ranges::count(axis.values, value) > 0) return quote(value) + " is given twice";
    axis.values.emplace_back(value);

    std::size_t combinations = 1;
    for (const Axis& each : axes) combinations *= each.values.size();
    if (combinations > max_combinations) {
      return fmt::format("more combinations than the limit of {}", max_combinations);
    }
  }
  return std::nullopt;
}

std::vector<Combination> combine(const std::vector<Axis>& axes) {
  std::vector<Combination> combinations(1);
  for (const Axis& axis : axes) {
    for (const Combination& shorter : std::exchange(combinations, {})) {
      for (const std::string& value : axis.values) {
        combinations.emplace_back(shorter).values.push_back(value);
      }
    }
  }
  return combinations;
}

std::string assignment(const Axis& axis, const std::string& value) {
  return axis.key + '=' + value;
}

/// The loader knows of --set alone.
std::string reworded(std::string message, const Grid& grid, const Combination& combination) {
  constexpr std::string_view option = "--set";
  for (std::size_t axis = 0; axis < grid.axes.size(); ++axis) {
    const std::size_t at = message.find(
        fmt::format("{} {}", option, assignment(grid.axes[axis], combination.values[axis])));
    if (at != std::string::npos) message.replace(at, option.size(), "--vary");
  }
  return message;
}

/// Without the settings and the broker count that a value could clash with.
void loosen(JsonNode& document) {
  for (JsonNode& section : document.children) {
    if (!scenario::holds_named_parts(section.key)) continue;
    for (JsonNode& part : section.children) {
      part.erase("config");
      if (section.key == "topics") part.erase("assignment");
    }
  }
  JsonNode& cluster = document.member("cluster");
  cluster.type = JsonNode::Type::object;
  cluster.erase("config");
  cluster.set("brokers", scenario::json_integer(scenario::limits::brokers));
}

bool is_wrong_in_itself(const std::string& setting, std::string_view text, const Grid& grid) {
  auto document = scenario::self_contained(text, grid.source, grid.overrides);
  if (!document) return true;
  loosen(*document);
  const auto loaded = scenario::load_document(std::move(*document), grid.source, {setting});
  return !loaded && loaded.error().message.find("--set " + setting) != std::string::npos;
}

std::optional<LoadError> find_bad_value(std::string_view text, const Grid& grid) {
  for (std::size_t axis = 0; axis < grid.axes.size(); ++axis) {
    for (const std::string& value : grid.axes[axis].values) {
      const auto has_it = [&](const Combination& each) { return each.values[axis] == value; };
      const auto works = [&](const Combination& each) { return each.loaded && has_it(each); };
      const std::string setting = assignment(grid.axes[axis], value);
      if (std::ranges::any_of(grid.combinations, works) ||
          !is_wrong_in_itself(setting, text, grid)) {
        continue;
      }
      // Some of its combinations may fail on another value first.
      for (const Combination& each : grid.combinations) {
        if (has_it(each) && each.obstacle.find("--vary " + setting) != std::string::npos) {
          return LoadError{each.obstacle};
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Result<std::vector<Axis>, LoadError> parse_axes(const std::vector<std::string>& options) {
  std::vector<Axis> axes;
  for (const std::string& option : options) {
    if (const auto problem = add_axis(option, axes)) {
      return LoadError{fmt::format("--vary {}: {}", quote(option), *problem)};
    }
  }
  return axes;
}

Result<Grid, LoadError> load_grid(std::string_view text, const std::string& source,
                                  const std::vector<std::string>& overrides,
                                  std::vector<Axis> axes) {
  const auto document = scenario::parse_file(text, source);
  if (!document) return document.error();
  Grid grid{source, overrides, std::move(axes)};
  grid.combinations = combine(grid.axes);
  std::set<std::string> warned;
  for (Combination& combination : grid.combinations) {
    std::vector<std::string> settings = overrides;
    for (std::size_t axis = 0; axis < grid.axes.size(); ++axis) {
      settings.push_back(assignment(grid.axes[axis], combination.values[axis]));
    }
    auto loaded = scenario::load_document(*document, source, settings);
    if (!loaded) {
      combination.obstacle = reworded(loaded.error().message, grid, combination);
      continue;
    }
    for (const std::string& warning : combination.loaded.emplace(std::move(*loaded)).warnings) {
      if (warned.insert(warning).second) {
        grid.warnings.push_back(reworded(warning, grid, combination));
      }
    }
  }

  if (auto mistake = find_bad_value(text, grid)) return std::move(*mistake);
  if (grid.variants() == 0) return LoadError{grid.combinations.front().obstacle};
  for (Combination& each : grid.combinations) {
    if (each.obstacle.starts_with(source + ": ")) each.obstacle.erase(0, source.size() + 2);
  }
  return grid;
}

}  // namespace faultline::chaos
