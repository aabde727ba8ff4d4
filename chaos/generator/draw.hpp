#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <utility>
#include <vector>

#include "core/runtime/time.hpp"

/// Draws from RapidCheck, for use inside rc::gen::exec. Never draw twice in one argument list.
namespace faultline::chaos::draw {

/// In [low, high].
std::int64_t number(std::int64_t low, std::int64_t high);

inline bool percent(std::int64_t chance) { return number(1, 100) <= chance; }

/// Whole milliseconds in [low, high].
Duration time(Duration low, Duration high);
/// The same, with each doubling about as likely as the next.
Duration any_scale(Duration low, Duration high);

template <class Range>
auto one_of(const Range& choices) {
  return std::begin(choices)[number(0, std::ssize(choices) - 1)];
}

template <class Value>
Value one_of(std::initializer_list<Value> choices) {
  return choices.begin()[number(0, std::ssize(choices) - 1)];
}

/// Values, each after its weight.
template <class Value>
using Odds = std::vector<std::pair<int, Value>>;

/// The weights must not all be zero.
template <class Value>
Value weighted(const Odds<Value>& odds) {
  std::int64_t total = 0;
  for (const auto& choice : odds) total += choice.first;
  auto choice = odds.begin();
  for (std::int64_t left = number(1, total); left > choice->first; ++choice) left -= choice->first;
  return choice->second;
}

}  // namespace faultline::chaos::draw
