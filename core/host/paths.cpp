#include "core/host/paths.hpp"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "core/host/descriptor.hpp"
#include "core/runtime/files.hpp"

namespace faultline::host {
namespace {

bool is_directory(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

std::error_code unless_missing(std::error_code error) {
  return error == std::errc::no_such_file_or_directory ? std::error_code() : error;
}

}  // namespace

Result<std::vector<std::string>> list_directory(const std::string& path) {
  const auto close = [](DIR* open) { ::closedir(open); };
  const std::unique_ptr<DIR, decltype(close)> directory(::opendir(path.c_str()));
  if (!directory) return last_error();
  std::vector<std::string> names;
  while (true) {
    errno = 0;
    const dirent* entry = ::readdir(directory.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0) return last_error();
  std::sort(names.begin(), names.end());
  return names;
}

std::error_code make_directories(const std::string& path) {
  if (is_directory(path)) return {};
  const std::string parent = parent_directory(path);
  if (parent != path) {
    if (const auto error = make_directories(parent)) return error;
  }
  const std::error_code error = error_of(::mkdir(path.c_str(), 0777));
  return error && !is_directory(path) ? error : std::error_code();
}

std::error_code remove_tree(const std::string& path) {
  const std::error_code unlinked = error_of(::unlink(path.c_str()));
  if (unlinked != std::errc::is_a_directory) return unless_missing(unlinked);
  const auto names = list_directory(path);
  if (!names) return unless_missing(names.error());
  const std::string prefix = path + "/";
  for (const std::string& name : *names) {
    if (const auto error = remove_tree(prefix + name)) return error;
  }
  return unless_missing(error_of(::rmdir(path.c_str())));
}

}  // namespace faultline::host
