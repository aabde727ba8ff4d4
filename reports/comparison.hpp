#pragma once

#include <string>
#include <string_view>

#include "chaos/compare/comparison.hpp"
#include "reports/text.hpp"

/// What `faultline compare` has to show.
namespace faultline::report {

/// Only a replay command, or a word, that is longer than `columns` sticks out.
std::string comparison_text(const chaos::Comparison& comparison, std::size_t columns,
                            Colour colour = Colour::off);
std::string comparison_json(const chaos::Comparison& comparison, std::string_view version);
/// A row for each variant.
std::string comparison_csv(const chaos::Comparison& comparison);

}  // namespace faultline::report
