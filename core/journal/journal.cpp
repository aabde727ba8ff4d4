#include "core/journal/journal.hpp"

#include <algorithm>
#include <bit>

namespace faultline::journal {
namespace {

/// Java's String.hashCode, which goes by UTF-16 units, of UTF-8 text.
std::int32_t java_hash_code(std::string_view text) {
  std::uint32_t hash = 0;
  const auto add = [&](std::uint32_t unit) { hash = 31 * hash + unit; };
  for (ByteView rest = as_bytes(text); !rest.empty();) {
    const int leading_ones = std::countl_one(rest[0]);
    const std::size_t length = std::min<std::size_t>(std::clamp(leading_ones, 1, 4), rest.size());
    std::uint32_t code_point = rest[0] & (0x7fU >> leading_ones);
    for (const std::uint8_t byte : rest.subspan(1, length - 1)) {
      code_point = code_point << 6 | (byte & 0x3fU);
    }
    if (code_point < 0x10000) {
      add(code_point);
    } else {
      add(0xd800 + ((code_point - 0x10000) >> 10));
      add(0xdc00 + (code_point & 0x3ff));
    }
    rest = rest.subspan(length);
  }
  return static_cast<std::int32_t>(hash);
}

}  // namespace

std::int32_t partition_for(std::string_view id, std::int32_t count) {
  const std::int32_t hash = java_hash_code(id);
  return hash == INT32_MIN ? 0 : std::abs(hash) % count;
}

}  // namespace faultline::journal
