#include "scenarios/model/units.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/settings/names.hpp"
#include "core/settings/text.hpp"

namespace faultline::scenario {
namespace {

constexpr Named<Duration> time_units[] = {
    {"d", 24h},  {"h", 1h},   {"m", 1min}, {"min", 1min}, {"s", 1s},
    {"sec", 1s}, {"ms", 1ms}, {"us", 1us}, {"µs", 1us},   {"ns", 1ns},
};

// Case matters, or "Mb" could be megabits or megabytes.
constexpr Named<double> size_units[] = {
    {"B", 1},     {"kB", 1e3},     {"KB", 1e3},     {"MB", 1e6},     {"GB", 1e9},
    {"TB", 1e12}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40},
};

constexpr Named<double> bit_rate_units[] = {
    {"bit/s", 1}, {"kbit/s", 1e3}, {"Kbit/s", 1e3}, {"Mbit/s", 1e6}, {"Gbit/s", 1e9},
    {"bps", 1},   {"kbps", 1e3},   {"Kbps", 1e3},   {"Mbps", 1e6},   {"Gbps", 1e9},
};

struct Quantity {
  double number = 0;
  std::string_view unit;
};

/// Removes an unsigned decimal number and the unit after it from the front of `text`.
std::optional<Quantity> take_quantity(std::string_view& text) {
  constexpr std::string_view numerals = "0123456789.";
  const std::size_t unit_start = std::min(text.find_first_not_of(numerals), text.size());
  const std::size_t end = std::min(text.find_first_of(numerals, unit_start), text.size());
  Quantity quantity{.unit = trim(text.substr(unit_start, end - unit_start))};
  const auto read = std::from_chars(text.data(), text.data() + unit_start, quantity.number);
  if (read.ec != std::errc() || read.ptr != text.data() + unit_start) return std::nullopt;
  text.remove_prefix(end);
  return quantity;
}

std::optional<double> parse_in(std::span<const Named<double>> units, std::string_view text) {
  text = trim(text);
  const auto quantity = take_quantity(text);
  const auto unit = quantity && text.empty() ? value_in(units, quantity->unit) : std::nullopt;
  if (!unit) return std::nullopt;
  return quantity->number * *unit;
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  text = trim(text);
  if (text == "0") return Duration::zero();
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);

  double nanoseconds = 0;
  Duration previous_unit = forever;
  do {
    const auto quantity = take_quantity(text);
    const auto unit = quantity ? value_in(time_units, quantity->unit) : std::nullopt;
    if (!unit || *unit >= previous_unit) return std::nullopt;
    nanoseconds += quantity->number * static_cast<double>(unit->count());
    previous_unit = *unit;
  } while (!text.empty());

  const Duration length(std::llround(std::min(nanoseconds, static_cast<double>(forever.count()))));
  return negative ? -length : length;
}

std::optional<double> parse_bytes(std::string_view text) { return parse_in(size_units, text); }

std::optional<double> parse_bytes_per_second(std::string_view text) {
  if (const auto bits = parse_in(bit_rate_units, text)) return *bits / 8;
  text = trim(text);
  return text.ends_with("/s") ? parse_bytes(text.substr(0, text.size() - 2)) : std::nullopt;
}

std::string format_duration(Duration duration) {
  if (duration == 0s) return "0s";
  const auto* unit = std::ranges::find_if(
      time_units, [duration](const auto& candidate) { return duration % candidate.value == 0s; });
  return fmt::format("{}{}", duration / unit->value, unit->name);
}

}  // namespace faultline::scenario
