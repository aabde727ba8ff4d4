#include "core/host/logger.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace faultline::host {
namespace {

spdlog::level::level_enum spdlog_level(LogLevel level) {
  switch (level) {
    case LogLevel::debug: return spdlog::level::debug;
    case LogLevel::info: return spdlog::level::info;
    case LogLevel::warning: return spdlog::level::warn;
    case LogLevel::error: break;
  }
  return spdlog::level::err;
}

}  // namespace

Logger::Logger(const std::string& name)
    : logger_(std::make_shared<spdlog::logger>(name,
                                               std::make_shared<spdlog::sinks::stderr_sink_mt>())) {
  logger_->set_pattern(name.empty() ? "%Y-%m-%d %T.%e %-7l %v" : "%Y-%m-%d %T.%e %-7l %n: %v");
  logger_->set_level(spdlog::level::debug);
}

void Logger::write(LogLevel level, std::string_view line) const {
  logger_->log(spdlog_level(level), spdlog::string_view_t(line.data(), line.size()));
}

}  // namespace faultline::host
