#pragma once

#include <string>
#include <string_view>

#include "chaos/hunt/result.hpp"
#include "reports/text.hpp"
#include "scenarios/model/load.hpp"

/// A hunt's result in each form.
namespace faultline::report {

/// One way to fail, as it is found: the violation, its repro, and the command that replays that.
std::string failure_text(const chaos::Failure& failure, const chaos::HuntTerms& terms,
                         Colour colour = Colour::off);

/// What follows those: the verdict, the seeds that failed in each way, and the figures.
std::string hunt_summary_text(const chaos::HuntResult& hunt, Colour colour = Colour::off);

/// A failed test case for each way to fail, and one test case for all the seeds that passed.
std::string hunt_junit(const chaos::HuntResult& hunt);

std::string hunt_json(const chaos::HuntResult& hunt);

/// Reads what hunt_json wrote. Times come back to the millisecond. `source` is for messages.
Result<chaos::HuntResult, scenario::LoadError> parse_hunt_json(std::string_view text,
                                                               const std::string& source);

}  // namespace faultline::report
