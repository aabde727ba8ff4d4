#include "scenarios/checks/outages.hpp"

#include <algorithm>

namespace faultline::scenario {
namespace {

constexpr std::size_t most_silences_kept = 64;

}  // namespace

void Outages::acknowledged(Period wait) {
  gave_up(wait);
  mark_acknowledgement(wait.to);
}

void Outages::gave_up(Period wait) {
  current_.whole.to = wait.to;
  add_wait(current_, wait);

  // Other records may have been acknowledged while this one waited.
  auto first = candidates_.end();
  while (first != candidates_.begin() && std::prev(first)->whole.to > wait.from) {
    add_wait(*--first, wait);
  }
  const auto settled = [&](const Silence& past) {
    return past.whole.length() <= longest_.length();
  };
  candidates_.erase(std::remove_if(first, candidates_.end(), settled), candidates_.end());
}

void Outages::mark_acknowledgement(Duration now) {
  current_.whole.to = now;
  if (current_.whole.length() > longest_.length()) candidates_.push_back(current_);
  if (candidates_.size() == most_silences_kept) forget_shorter_half();
  current_ = {.whole = {now, now}, .waited = {now, now}};
}

void Outages::forget_shorter_half() {
  std::vector<Duration> lengths;
  for (const Silence& past : candidates_) lengths.push_back(past.whole.length());
  const auto median = lengths.begin() + std::ssize(lengths) / 2;
  std::ranges::nth_element(lengths, median);
  std::erase_if(candidates_, [&](const Silence& past) { return past.whole.length() <= *median; });
}

void Outages::add_wait(Silence& silence, Period wait) {
  const Duration from = std::max(wait.from, silence.whole.from);
  const bool unbroken = from <= silence.waited.to;
  silence.waited = {unbroken ? std::min(from, silence.waited.from) : from, silence.whole.to};
  if (silence.waited.length() > longest_.length()) longest_ = silence.waited;
}

}  // namespace faultline::scenario
