#pragma once

#include <optional>

#include "core/runtime/bytes.hpp"
#include "core/settings/producer_settings.hpp"

namespace faultline::wire {

/// The most that one batch's records may inflate to.
inline constexpr std::size_t max_inflated_size = 128 << 20;

/// Appends `plain` to `out` as the Java client would: gzip, Snappy in xerial's framing, an LZ4
/// frame or a zstd frame, at Kafka's default level.
void compress(CompressionType type, ByteView plain, ByteWriter& out);

/// None if the bytes are malformed or inflate past `limit`. Snappy may be raw or in xerial's
/// framing. Memory grows with what the bytes hold, never with a size that they claim.
std::optional<Bytes> decompress(CompressionType type, const Bytes& packed,
                                std::size_t limit = max_inflated_size);

}  // namespace faultline::wire
