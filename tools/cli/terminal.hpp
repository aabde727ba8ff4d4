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

/// A line on stderr that counts finished runs. It shows on a terminal only.
class Progress {
 public:
  Progress(std::size_t total, bool wanted);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { hide(); }

  void show(std::size_t done, std::size_t failed);
  /// Call this before printing anything else.
  void hide() const;

 private:
  std::size_t total_;
  bool enabled_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace faultline::cli
