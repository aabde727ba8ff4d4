#pragma once

#include <string>

namespace faultline::scenario {
struct Timeline;
}

namespace faultline::report {

/// A run in Chrome's JSON trace format, which Perfetto opens.
std::string trace_document(const scenario::Timeline& timeline);

}  // namespace faultline::report
