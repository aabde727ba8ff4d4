#include "tools/cli/offset_reset.hpp"

#include <algorithm>
#include <ctime>

#include "core/settings/text.hpp"
#include "core/wire/record_batch.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

/// 2025-01-31T08:00:00.000, in UTC unless an offset such as +01:00 follows.
std::optional<WallTime> parse_datetime(const std::string& text) {
  using namespace std::chrono;
  std::tm parts{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (rest == nullptr) return std::nullopt;
  milliseconds fraction{};
  if (*rest == '.') {
    milliseconds place = 100ms;
    for (++rest; *rest >= '0' && *rest <= '9'; ++rest, place /= 10)
      fraction += place * (*rest - '0');
  }
  if (*rest != '\0') rest = strptime(rest, "%z", &parts);
  const year_month_day date = year(1900 + parts.tm_year) / (1 + parts.tm_mon) / parts.tm_mday;
  if (rest == nullptr || *rest != '\0' || !date.ok()) return std::nullopt;
  return sys_days(date) + hours(parts.tm_hour) + minutes(parts.tm_min) +
         seconds(parts.tm_sec - parts.tm_gmtoff) + fraction;
}

}  // namespace

OffsetReset::OffsetReset(const ToolArguments& arguments) {
  arguments.one_of({"--topic", "--all-topics"});
  for (const std::string& given : arguments.all("--topic")) {
    const std::size_t colon = given.find(':');
    auto& indexes = topics_[checked_topic_name(given.substr(0, colon))];
    if (colon == std::string::npos) continue;
    for (const std::string_view index : split(std::string_view(given).substr(colon + 1), ',')) {
      indexes.insert(parse_integer("--topic", index, 0));
    }
    if (indexes.empty()) throw UsageError("--topic: no partition follows the colon");
  }
  const std::string_view how = arguments.one_of(
      {"--to-earliest", "--to-latest", "--to-offset", "--shift-by", "--to-datetime"});
  offset_ = arguments.number("--to-offset", 0, INT64_MAX);
  shift_ = arguments.number("--shift-by", -wire::max_offset.value, wire::max_offset.value);
  if (how == "--to-earliest") time_ = wire::earliest_timestamp;
  if (how == "--to-latest") time_ = wire::latest_timestamp;
  if (how != "--to-datetime") return;
  const auto time = parse_datetime(arguments.text(how));
  if (!time) {
    throw UsageError("--to-datetime: expected a time such as 2025-01-31T08:00:00.000, found " +
                     quote(arguments.text(how)));
  }
  time_ = std::max(*time, WallTime());
}

std::vector<TopicPartition> OffsetReset::select(ToolSession& session,
                                                const Offsets& committed) const {
  std::vector<TopicPartition> selected;
  if (topics_.empty()) {
    const auto existing = session.leaders();
    for (const auto& [partition, offset] : committed) {
      if (existing.contains(partition)) selected.push_back(partition);
    }
  }
  for (const auto& [topic, indexes] : topics_) {
    const std::int64_t count = std::ssize(session.topic(topic).partitions);
    if (!indexes.empty() && *indexes.rbegin() >= count) {
      throw ToolError(fmt::format("Topic '{}' has no partition {}.", topic, *indexes.rbegin()));
    }
    for (std::int32_t index = 0; index < count; ++index) {
      if (indexes.empty() || indexes.contains(index)) selected.push_back({topic, index});
    }
  }
  return selected;
}

OffsetReset::Offsets OffsetReset::plan(ToolSession& session, const Offsets& committed) const {
  const std::vector<TopicPartition> partitions = select(session, committed);
  const auto earliest = session.offsets(partitions, wire::earliest_timestamp);
  const auto latest = session.offsets(partitions, wire::latest_timestamp);
  const auto timed = time_ ? session.offsets(partitions, *time_) : Offsets();

  Offsets planned;
  for (const TopicPartition& partition : partitions) {
    const Offset end = latest.at(partition);
    Offset wanted(offset_.value_or(0));
    if (time_) wanted = timed.at(partition).valid() ? timed.at(partition) : end;
    if (shift_) {
      if (!committed.contains(partition)) {
        throw ToolError(fmt::format("{} has no committed offset to shift.", partition));
      }
      wanted = std::min(committed.at(partition), wire::max_offset) + *shift_;
    }
    const Offset within = std::max(earliest.at(partition), std::min(wanted, end));
    if (within != wanted && !time_) {
      print_warning(
          fmt::format("{}: offset {} is outside the log; taking {}", partition, wanted, within));
    }
    planned[partition] = within;
  }
  return planned;
}

}  // namespace faultline::cli
