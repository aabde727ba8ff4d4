#pragma once

#include "reports/html/markup.hpp"
#include "scenarios/timeline/timeline.hpp"

namespace faultline::report {

/// Each stretch of lost records, with the paths of its first and its last as sequence diagrams.
Markup loss_cards(const std::vector<scenario::Loss>& losses);

}  // namespace faultline::report
