#include "core/settings/declaration.hpp"

#include <algorithm>
#include <charconv>

namespace faultline::settings {
namespace {

constexpr Named<bool> booleans[] = {{"true", true}, {"false", false}};

}  // namespace

Result<std::int64_t, std::string> parse_integer(std::string_view text, std::int64_t min,
                                                std::int64_t max) {
  const std::string_view digits = text.starts_with('+') ? text.substr(1) : text;
  const char* const end = digits.data() + digits.size();
  std::int64_t value = 0;
  const auto read = std::from_chars(digits.data(), end, value);
  if (read.ptr != end || digits.empty()) {
    return "expected a whole number with no unit, found " + quote(text);
  }
  if (read.ec != std::errc() || value < min || value > max) {
    return fmt::format("expected a number from {} to {}, found {}", min, max, quote(text));
  }
  return value;
}

Setting period(std::string_view name, Duration& field, TimeRange range) {
  const auto assign = [&field, range](std::string_view text) -> Problem {
    const auto count = parse_integer(text, range.min, range.max);
    if (!count) return count.error();
    const bool endless = *count == range.unlimited || *count >= forever / range.unit;
    field = endless ? forever : *count * range.unit;
    return std::nullopt;
  };
  const auto print = [&field, range] {
    return std::to_string(field >= forever ? range.unlimited.value_or(range.max)
                                           : field / range.unit);
  };
  return {name, assign, print, range.max > int_max ? SettingType::int64 : SettingType::int32};
}

Setting fraction(std::string_view name, double& field) {
  const auto assign = [&field](std::string_view text) -> Problem {
    double value = -1;
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, value).ptr != end || !(value >= 0 && value <= 1)) {
      return "expected a number from 0 to 1, found " + quote(text);
    }
    field = value;
    return std::nullopt;
  };
  return {name, assign, [&field] { return fmt::format("{}", field); }, SettingType::float64};
}

Setting flag(std::string_view name, bool& field) {
  return typed(SettingType::boolean, choice(name, field, booleans));
}

Setting words(std::string_view name, std::string& field) {
  const auto assign = [&field](std::string_view text) -> Problem {
    constexpr std::size_t longest = 1000;
    if (text.size() > longest) return fmt::format("longer than {} bytes", longest);
    field = text;
    return std::nullopt;
  };
  return {name, assign, [&field] { return field; }};
}

Setting typed(SettingType type, Setting setting) {
  setting.type = type;
  return setting;
}

Setting synonym(Setting setting) {
  setting.print = nullptr;
  return setting;
}

std::optional<SettingError> assign_all(const Settings& settings, const Properties& properties,
                                       SettingOwner owner) {
  for (const auto& [name, value] : properties) {
    const bool declared = std::ranges::find(settings, name, &Setting::name) != settings.end();
    if (!declared && standing_of(name, owner) == Standing::unknown) {
      return SettingError{name, explain_unknown(name, owner)};
    }
  }
  for (const Setting& setting : settings) {
    const auto given = properties.find(setting.name);
    if (given == properties.end()) continue;
    if (Problem problem = setting.assign(trim(given->second))) {
      return SettingError{given->first, std::move(*problem)};
    }
  }
  return std::nullopt;
}

Properties print_all(const Settings& settings) {
  Properties properties;
  for (const Setting& setting : settings) {
    if (setting.print) properties.emplace(setting.name, setting.print());
  }
  return properties;
}

void append(Settings& settings, const Settings& more) {
  settings.insert(settings.end(), more.begin(), more.end());
}

}  // namespace faultline::settings
