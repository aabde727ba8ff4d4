#pragma once

#include <memory>
#include <string>

#include "core/runtime/runtime.hpp"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace faultline::host {

/// Writes whole lines to standard error, from any thread.
class Logger {
 public:
  explicit Logger(const std::string& name);

  void write(LogLevel level, std::string_view line) const;

 private:
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace faultline::host
