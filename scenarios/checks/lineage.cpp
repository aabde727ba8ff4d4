#include "scenarios/checks/lineage.hpp"

#include <algorithm>

namespace faultline::scenario {

std::vector<Lineage::Span>::const_iterator Lineage::span_after(Offset offset) const {
  if (offset >= spans_.back().first) return spans_.end();
  return std::ranges::upper_bound(spans_, offset, {}, &Span::first);
}

StintId Lineage::at(Offset offset) const { return std::prev(span_after(offset))->stint; }

Offset Lineage::end_of_stint_at(Offset offset) const {
  const auto next = span_after(offset);
  return next == spans_.end() ? end_ : next->first;
}

void Lineage::resize(Offset end) {
  extend(end, unknown_stint);
  while (!spans_.empty() && spans_.back().first >= end) spans_.pop_back();
  end_ = std::max(end, Offset(0));
}

void Lineage::extend(Offset end, StintId stint) {
  if (end <= end_) return;
  if (spans_.empty() || spans_.back().stint != stint) spans_.push_back({end_, stint});
  end_ = end;
}

void Lineage::extend_from(const Lineage& other, Offset end) {
  while (end_ < end) extend(std::min(end, other.end_of_stint_at(end_)), other.at(end_));
}

std::optional<Offset> Lineage::first_difference(const Lineage& other, Offset from,
                                                Offset to) const {
  to = std::min({to, end_, other.end_});
  while (from < to) {
    const StintId ours = at(from);
    const StintId theirs = other.at(from);
    const bool observed = ours != unknown_stint && theirs != unknown_stint;
    if (observed && (ours != theirs || ours == forged_stint)) return from;
    from = std::min(end_of_stint_at(from), other.end_of_stint_at(from));
  }
  return std::nullopt;
}

}  // namespace faultline::scenario
