#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>

namespace faultline {

/// A broken invariant. It ends the run, or the real node; no code recovers from it.
class AssertionFailure : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

[[noreturn]] void fail_assertion(const char* file, int line, const std::string& message);

}  // namespace faultline

/// Checked in every build. The arguments after the condition are a format string and its values.
#define FAULTLINE_ASSERT(condition, ...)                                         \
  do {                                                                           \
    if (!(condition)) [[unlikely]] {                                             \
      ::faultline::fail_assertion(__FILE__, __LINE__, fmt::format(__VA_ARGS__)); \
    }                                                                            \
  } while (false)
