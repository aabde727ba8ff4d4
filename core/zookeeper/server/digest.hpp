#pragma once

#include <cstdint>

#include "core/zookeeper/protocol.hpp"

namespace faultline::zookeeper {

/// A 64-bit fingerprint (FNV-1a) of the encoded `parts`, to tell whether two servers agree.
template <class... Parts>
std::uint64_t digest_of(const Parts&... parts) {
  wire::Encoder encoder(jute);
  encoder(parts...);
  const Bytes encoded = encoder.finish().flatten();
  std::uint64_t digest = 0xcbf29ce484222325;
  for (const std::uint8_t byte : encoded.view()) digest = (digest ^ byte) * 0x100000001b3;
  return digest;
}

}  // namespace faultline::zookeeper
