#pragma once

#include <chrono>
#include <string_view>

#include "reports/text.hpp"

namespace faultline::cli {

/// Writes to stdout at once, and throws if it cannot.
void print(std::string_view text);

/// Each writes a line to stderr.
void print_error(std::string_view message);
void print_warning(std::string_view message);
void print_note(std::string_view message);

/// On if stdout is a terminal that shows colour, unless NO_COLOR is set.
report::Colour stdout_colour();

/// The width of the terminal that stdout is, and otherwise 100.
std::size_t stdout_columns();

/// A line on stderr that is written over and over. It shows on a terminal only.
class StatusLine {
 public:
  explicit StatusLine(bool wanted = true);
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { hide(); }

  void show(std::string_view text) const;
  /// Call this before printing anything else.
  void hide() const { show(""); }

 private:
  bool enabled_;
};

/// Counts finished runs on a status line.
class Progress {
 public:
  Progress(std::size_t total, bool wanted);

  void show(std::size_t done, std::size_t failed);
  void hide() const { line_.hide(); }

 private:
  std::size_t total_;
  StatusLine line_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace faultline::cli
