#include "tools/cli/tool.hpp"

#include <algorithm>

#include "core/settings/declaration.hpp"
#include "core/wire/topic_name.hpp"

namespace faultline::cli {

void ToolArguments::add(const std::string& option, const std::string& value) {
  // No request could carry it.
  if (value.size() > INT16_MAX) throw UsageError(option + ": longer than 32767 bytes");
  given_[option].push_back(value);
}

std::vector<std::string> ToolArguments::all(std::string_view option) const {
  const auto found = given_.find(option);
  return found == given_.end() ? std::vector<std::string>() : found->second;
}

const std::string& ToolArguments::text(std::string_view option) const {
  const auto found = given_.find(option);
  if (found == given_.end()) throw UsageError(fmt::format("{} is required", option));
  if (found->second.size() > 1) throw UsageError(fmt::format("{} is given twice", option));
  return found->second.front();
}

std::optional<std::int64_t> ToolArguments::number(std::string_view option, std::int64_t min,
                                                  std::int64_t max) const {
  if (!has(option)) return std::nullopt;
  return parse_integer(option, text(option), min, max);
}

std::string_view ToolArguments::one_of(Names options) const {
  const auto given = [this](std::string_view option) { return has(option); };
  if (std::ranges::count_if(options, given) == 1) return *std::ranges::find_if(options, given);
  throw UsageError("give exactly one of " + alternatives({options.begin(), options.end()}));
}

void ToolArguments::only_with(std::string_view context, Names options) const {
  for (const std::string_view option : options) {
    if (has(option) && !has(context)) throw UsageError(fmt::format("{} needs {}", option, context));
  }
}

void ToolArguments::exclude(std::string_view option, std::string_view other) const {
  if (has(option) && has(other)) throw UsageError(fmt::format("{} excludes {}", option, other));
}

void Tool::refuse_absent(const std::vector<std::string>& words) const {
  for (const std::string& word : words) {
    for (const auto& [option, instead] : absent) {
      if (word.substr(0, word.find('=')) != option) continue;
      throw UsageError(fmt::format("`faultline {}` has no {}: {}", name, option, instead));
    }
  }
}

std::int64_t parse_integer(std::string_view option, std::string_view text, std::int64_t min,
                           std::int64_t max) {
  const auto number = settings::parse_integer(text, min, max);
  if (!number) throw UsageError(fmt::format("{}: {}", option, number.error()));
  return *number;
}

std::pair<std::string, std::string> parse_assignment(std::string_view option,
                                                     std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    throw UsageError(fmt::format("{}: expected NAME=VALUE, found {}", option, quote(text)));
  }
  return {std::string(trim(text.substr(0, equals))), std::string(text.substr(equals + 1))};
}

std::string checked_topic_name(const std::string& name) {
  if (wire::is_legal_topic_name(name)) return name;
  throw UsageError(fmt::format("{} cannot be a topic. {}", quote(name), wire::topic_name_rule));
}

LineProperties::LineProperties(const ToolArguments& arguments,
                               std::span<const std::string_view> known) {
  for (const std::string& assignment : arguments.all("--property")) {
    const auto [name, value] = parse_assignment("--property", assignment);
    if (std::ranges::count(known, name) == 0) {
      throw UsageError("--property: unknown name " + quote(name) + suggestion(name, known));
    }
    given_[name] = value;
  }
}

bool LineProperties::flag(std::string_view name, bool by_default) const {
  bool value = by_default;
  const auto given = text(name);
  if (const auto problem = given ? settings::flag(name, value).assign(*given) : std::nullopt) {
    throw UsageError(fmt::format("--property {}: {}", name, *problem));
  }
  return value;
}

std::optional<std::string> LineProperties::text(std::string_view name) const {
  const auto found = given_.find(name);
  return found == given_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace faultline::cli
