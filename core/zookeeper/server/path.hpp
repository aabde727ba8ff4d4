#pragma once

#include <string_view>

namespace faultline::zookeeper {

/// Absolute, with no empty, "." or ".." part and no control character.
bool is_valid_path(std::string_view path);

/// These two take a valid path other than the root.
std::string_view parent_of(std::string_view path);
std::string_view name_of(std::string_view path);

}  // namespace faultline::zookeeper
