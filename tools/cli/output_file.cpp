#include "tools/cli/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "tools/cli/command.hpp"

namespace faultline::cli {

OutputFile::OutputFile(const std::string& option, std::string path,
                       const std::vector<std::string>& in_use)
    : path_(std::move(path)) {
  for (const std::string& other : in_use) {
    std::error_code either_is_missing;
    if (std::filesystem::equivalent(path_, other, either_is_missing)) {
      throw UsageError(fmt::format("{} {}: this command uses that file already", option, path_));
    }
  }
  stream_.open(path_, std::ios::app);
  if (!stream_) {
    const std::string reason = std::generic_category().message(errno);
    throw UsageError(fmt::format("{} {}: cannot write: {}", option, path_, reason));
  }
}

void OutputFile::clear() {
  if (std::filesystem::is_regular_file(path_)) std::filesystem::resize_file(path_, 0);
}

void OutputFile::flush() {
  if (stream_.flush()) return;
  throw std::system_error(errno, std::generic_category(), "cannot write all of " + path_);
}

void OutputFile::replace(std::string_view content) {
  clear();
  stream_ << content;
  flush();
}

std::optional<OutputFile> open_output(const std::string& option,
                                      const std::optional<std::string>& path,
                                      std::vector<std::string>& in_use) {
  if (!path) return std::nullopt;
  OutputFile file(option, *path, in_use);
  in_use.push_back(*path);
  return file;
}

void check_scratch_folder() {
  const char* const folder = std::getenv("TMPDIR");
  if (folder == nullptr || *folder == '\0' || access(folder, W_OK | X_OK) == 0) return;
  throw UsageError(fmt::format("TMPDIR={}: cannot keep the nodes' data there: {}", folder,
                               std::generic_category().message(errno)));
}

}  // namespace faultline::cli
