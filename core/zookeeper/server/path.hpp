#pragma once

#include <string_view>

namespace faultline::zookeeper {

/// Absolute, with no empty, "." or ".." part, and in UTF-8 without the characters that Apache
/// ZooKeeper refuses: controls, and all from U+D800 to U+F8FF and from U+FFF0 on.
bool is_valid_path(std::string_view path);

/// These two take a path with a slash in it. The root is its own parent.
std::string_view parent_of(std::string_view path);
std::string_view name_of(std::string_view path);

}  // namespace faultline::zookeeper
