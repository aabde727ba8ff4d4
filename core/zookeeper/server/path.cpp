#include "core/zookeeper/server/path.hpp"

#include <algorithm>

namespace faultline::zookeeper {

bool is_valid_path(std::string_view path) {
  if (path == "/") return true;
  const auto is_control = [](unsigned char letter) { return letter < 0x20 || letter == 0x7f; };
  if (!path.starts_with('/') || std::any_of(path.begin(), path.end(), is_control)) return false;
  while (!path.empty()) {
    path.remove_prefix(1);
    const std::string_view part = path.substr(0, path.find('/'));
    if (part.empty() || part == "." || part == "..") return false;
    path.remove_prefix(part.size());
  }
  return true;
}

std::string_view parent_of(std::string_view path) {
  return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
}

std::string_view name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace faultline::zookeeper
