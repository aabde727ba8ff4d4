#pragma once

#include <cstdint>
#include <string>

namespace faultline::chaos {

/// The text of a whole scenario, with explicit faults, that depends on `seed` alone. Its settings
/// leave a sound cluster every chance, so a violation with the cause `bug` is a find.
std::string generate(std::uint64_t seed);

}  // namespace faultline::chaos
