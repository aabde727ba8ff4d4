#include "tools/cli/repro_folder.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "scenarios/model/text_file.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

void move_aside_unless_equal(const std::string& path, const std::string& text) {
  if (!std::filesystem::is_regular_file(path)) return;
  if (const auto old = scenario::read_text_file(path); old && *old == text) return;
  int number = 1;
  while (std::filesystem::exists(fmt::format("{}.{}", path, number))) ++number;
  std::filesystem::rename(path, fmt::format("{}.{}", path, number));
  print_warning(fmt::format("{0} held something else, which is now in {0}.{1}", path, number));
}

}  // namespace

ReproFolder::ReproFolder(std::string path) : path_(std::move(path)) {
  if (path_.empty()) throw UsageError("--out: expected a directory");
  std::error_code ignored;
  std::filesystem::path nearest = std::filesystem::absolute(path_);
  while (!std::filesystem::exists(nearest, ignored) && nearest.has_relative_path()) {
    nearest = nearest.parent_path();
  }
  if (std::filesystem::is_directory(nearest, ignored) && access(nearest.c_str(), W_OK) == 0) return;
  throw UsageError(
      fmt::format("--out {}: {} is not a directory that can be written", path_, nearest.string()));
}

void ReproFolder::make_if_it_holds(const std::string& file) const {
  // Opening the file says what is wrong.
  std::error_code ignored;
  const auto name = std::filesystem::path(file).filename();
  if (std::filesystem::absolute(file, ignored).lexically_normal() ==
      (std::filesystem::absolute(path_) / name).lexically_normal()) {
    std::filesystem::create_directories(path_, ignored);
  }
}

std::string ReproFolder::save(const std::string& name, const std::string& text) const {
  std::string path = (std::filesystem::path(path_) / (name + ".json")).string();
  try {
    std::filesystem::create_directories(path_);
    move_aside_unless_equal(path, text);
    if (std::ofstream(path) << text << std::flush) return path;
    throw std::system_error(errno, std::generic_category());
  } catch (const std::system_error& error) {
    print_warning(fmt::format("cannot write {}: {}", path, error.code().message()));
    return "";
  }
}

}  // namespace faultline::cli
