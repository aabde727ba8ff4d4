#pragma once

#include <string>
#include <vector>

#include "core/runtime/result.hpp"

namespace faultline::host {

/// The blocking calls behind Disk::list, Disk::make_directory and Disk::remove.
Result<std::vector<std::string>> list_directory(const std::string& path);
[[nodiscard]] std::error_code make_directories(const std::string& path);
[[nodiscard]] std::error_code remove_tree(const std::string& path);

}  // namespace faultline::host
