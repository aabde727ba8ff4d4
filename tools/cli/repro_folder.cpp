#include "tools/cli/repro_folder.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>
#include <utility>

#include "chaos/hunt/repro_file.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {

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
  try {
    const auto [path, moved_aside] = chaos::save_repro(path_, name, text);
    if (!moved_aside.empty()) {
      print_warning(fmt::format("{} held something else, which is now in {}", path, moved_aside));
    }
    return path;
  } catch (const std::system_error& error) {
    const auto path = std::filesystem::path(path_) / (name + ".json");
    print_warning(fmt::format("cannot write {}: {}", path.string(), error.code().message()));
    return "";
  }
}

}  // namespace faultline::cli
