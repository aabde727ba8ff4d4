#pragma once

#include <string>
#include <vector>

#include "chaos/hunt/result.hpp"
#include "reports/text_parts.hpp"

/// The wording that a hunt's text and its page share.
namespace faultline::report {

/// "generated scenarios with the defect ..."
std::string subject_text(const chaos::HuntTerms& terms);
/// "3 of 500 runs failed, in 2 ways"
std::string outcome_text(const chaos::HuntResult& hunt);
/// "2 of 23 faults left after 110 runs"
std::string shrinking_text(const chaos::Failure& failure);
/// "7, 12, 40"
std::string failed_seeds_text(const chaos::Failure& failure);

/// None if no seed was run.
std::vector<Fact> facts_of(const chaos::HuntResult& hunt);

}  // namespace faultline::report
