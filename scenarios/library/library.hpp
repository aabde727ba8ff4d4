#pragma once

#include <span>
#include <string_view>

namespace faultline::scenario {

/// One of the .json files in this folder, compiled into the program.
struct BuiltIn {
  std::string_view name;
  std::string_view text;
};

/// In order of name.
std::span<const BuiltIn> built_ins();

/// Null if there is none of that name.
const BuiltIn* find_built_in(std::string_view name);

}  // namespace faultline::scenario
