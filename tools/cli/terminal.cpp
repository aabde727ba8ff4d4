#include "tools/cli/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace faultline::cli {
namespace {

std::string_view environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

bool is_capable_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

void write_to_stderr(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to stdout");
  }
}

void print_error(std::string_view message) { write_to_stderr(fmt::format("error: {}\n", message)); }

void print_warning(std::string_view message) {
  write_to_stderr(fmt::format("warning: {}\n", message));
}

void print_note(std::string_view message) { write_to_stderr(fmt::format("{}\n", message)); }

report::Colour stdout_colour() {
  const bool wanted = is_capable_terminal(STDOUT_FILENO) && environment("NO_COLOR").empty();
  return wanted ? report::Colour::on : report::Colour::off;
}

std::size_t stdout_columns() {
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 100;
}

StatusLine::StatusLine(bool wanted) : enabled_(wanted && is_capable_terminal(STDERR_FILENO)) {}

/// Blanks and carriage returns do without the escape codes that NO_COLOR users want to be spared.
void StatusLine::show(std::string_view text) const {
  if (enabled_) write_to_stderr(fmt::format("\r{:<79.79}\r", text));
}

Progress::Progress(std::size_t total, bool wanted) : total_(total), line_(wanted) { show(0, 0); }

void Progress::show(std::size_t done, std::size_t failed) {
  std::string line = total_ == 1 ? "running..." : fmt::format("{} of {} runs", done, total_);
  if (failed > 0) line += fmt::format(", {} failed", failed);
  if (done > 0 && done < total_) {
    const double each =
        to_seconds(std::chrono::steady_clock::now() - started_) / static_cast<double>(done);
    line += fmt::format(", about {:.0f}s left", each * static_cast<double>(total_ - done));
  }
  line_.show(line);
}

}  // namespace faultline::cli
