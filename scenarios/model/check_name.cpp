#include "scenarios/model/check_name.hpp"

#include "scenarios/model/spellings.hpp"

namespace faultline::scenario {

std::string_view name(CheckName check) { return name_in(check_names, check); }

}  // namespace faultline::scenario
