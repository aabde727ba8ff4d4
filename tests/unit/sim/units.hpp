#pragma once

#include <cstddef>

namespace faultline::sim {

inline constexpr std::size_t megabyte = 1'000'000;

}  // namespace faultline::sim
