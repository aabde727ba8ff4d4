#include "scenarios/library/library.hpp"

#include <algorithm>

namespace faultline::scenario {
namespace {

constexpr BuiltIn embedded[] = {
#include "embedded_files.inc"
};

}  // namespace

std::span<const BuiltIn> built_ins() { return embedded; }

const BuiltIn* find_built_in(std::string_view name) {
  const BuiltIn* found = std::ranges::find(embedded, name, &BuiltIn::name);
  return found == std::end(embedded) ? nullptr : found;
}

}  // namespace faultline::scenario
