#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "chaos/compare/comparison.hpp"

/// The answer that a comparison gives, as its text and its page both tell it.
namespace faultline::report {

using Variants = std::vector<const chaos::Variant*>;

/// A figure in which some of the shortlist are surely better than others.
struct TradeOff {
  std::string_view figure;
  std::string best;
  std::string worst;
  Variants leaders;
};

struct Shortlist {
  /// What its variants have in common, to be followed by a list of them.
  std::string_view heading;
  /// Whether they meet an `expect` that is a guide to choosing.
  bool recommended = false;
  /// Empty only if no variant ran.
  Variants variants;
  std::vector<TradeOff> trade_offs;
};

Shortlist shortlist_of(const chaos::Comparison& comparison);

/// "#2"
std::string number_of(const chaos::Variant& variant, const chaos::Comparison& comparison);
/// "#2, #3 and #5"
std::string numbers_of(const Variants& variants, const chaos::Comparison& comparison);

/// "durability, ordering", or nothing.
std::string broken_checks_text(const chaos::Variant& variant);

}  // namespace faultline::report
