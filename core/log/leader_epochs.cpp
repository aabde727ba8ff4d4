#include "core/log/leader_epochs.hpp"

#include <algorithm>

#include "core/log/text_table.hpp"

namespace faultline::log {

void LeaderEpochs::assign(LeaderEpoch epoch, Offset offset) {
  if (epoch == latest() || !epoch.valid()) return;
  drop_from(offset);
  while (latest() > epoch) entries_.pop_back();
  if (epoch != latest()) entries_.push_back({epoch, offset});
}

void LeaderEpochs::drop_from(Offset offset) {
  while (!entries_.empty() && entries_.back().start >= offset) entries_.pop_back();
}

void LeaderEpochs::drop_below(Offset offset) {
  const auto later = std::ranges::upper_bound(entries_, offset, {}, &Entry::start);
  if (later == entries_.begin()) return;
  entries_.erase(entries_.begin(), later - 1);
  entries_.front().start = offset;
}

LeaderEpoch LeaderEpochs::epoch_at(Offset offset) const {
  const auto later = std::ranges::upper_bound(entries_, offset, {}, &Entry::start);
  return later == entries_.begin() ? LeaderEpoch() : (later - 1)->epoch;
}

EpochEnd LeaderEpochs::end_of(LeaderEpoch epoch, Offset log_end) const {
  if (!epoch.valid() || epoch > latest()) return {};
  if (epoch == latest()) return {epoch, log_end};
  const auto later = std::ranges::upper_bound(entries_, epoch, {}, &Entry::epoch);
  return {later == entries_.begin() ? epoch : (later - 1)->epoch, later->start};
}

std::string LeaderEpochs::format() const {
  std::string lines;
  for (const Entry& entry : entries_) lines += fmt::format("{} {}\n", entry.epoch, entry.start);
  return format_table(entries_.size(), lines);
}

std::optional<LeaderEpochs> LeaderEpochs::parse(std::string_view text) {
  const auto rows = parse_table(text, 2);
  if (!rows) return std::nullopt;
  LeaderEpochs epochs;
  Entry last;
  for (const TextRow& row : *rows) {
    Entry entry;
    if (!parse_natural(row[0], entry.epoch.value) || !parse_natural(row[1], entry.start.value) ||
        entry.epoch <= last.epoch || entry.start <= last.start) {
      return std::nullopt;
    }
    last = epochs.entries_.emplace_back(entry);
  }
  return epochs;
}

}  // namespace faultline::log
