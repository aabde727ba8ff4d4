#include "core/runtime/random.hpp"

namespace faultline {

Random Random::stream(std::string_view name) const {
  std::uint64_t seed = Random(seed_)();
  for (const char letter : name) seed = Random(seed ^ static_cast<std::uint8_t>(letter))();
  return Random(seed);
}

Uuid Random::uuid() {
  Uuid id;
  for (std::uint8_t& byte : id) byte = static_cast<std::uint8_t>((*this)());
  return id;
}

}  // namespace faultline
