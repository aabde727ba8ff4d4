#include "core/runtime/assert.hpp"

namespace faultline {

void fail_assertion(const char* file, int line, const std::string& message) {
  throw AssertionFailure(fmt::format("{} ({}:{})", message, file, line));
}

}  // namespace faultline
