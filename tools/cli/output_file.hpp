#pragma once

#include <fstream>
#include <optional>
#include <string>
#include <vector>

namespace faultline::cli {

/// A file that an option names for writing. It is opened before anything runs, so that a path that
/// cannot be written wastes no time.
class OutputFile {
 public:
  /// Throws UsageError if the file cannot be written, or is one of the files that are `in_use`. It
  /// keeps its content until clear().
  OutputFile(const std::string& option, std::string path, const std::vector<std::string>& in_use);

  void clear();
  std::ostream& stream() { return stream_; }
  /// Throws if anything could not be written.
  void flush();
  /// Nothing more reaches the file from this process.
  void mute() { stream_.setstate(std::ios::badbit); }
  /// Clears, writes and flushes.
  void replace(std::string_view content);

 private:
  std::string path_;
  std::ofstream stream_;
};

/// None if the option was not given. Otherwise `path` is added to those `in_use`.
std::optional<OutputFile> open_output(const std::string& option,
                                      const std::optional<std::string>& path,
                                      std::vector<std::string>& in_use);

/// Throws UsageError unless real nodes can keep their data under $TMPDIR.
void check_scratch_folder();

}  // namespace faultline::cli
