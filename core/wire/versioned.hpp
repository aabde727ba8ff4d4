#pragma once

#include <optional>

#include "core/wire/decoder.hpp"
#include "core/wire/encoder.hpp"

/// Data that is stored or passed on whole, and so starts with its own int16 version.
namespace faultline::wire {

template <class Message>
Bytes encode_versioned(const Message& message, std::int16_t version) {
  Encoder encoder({Encoding::classic, version});
  encoder(version, message);
  return encoder.finish().flatten();
}

/// None if the bytes are too few, or the version is negative.
inline std::optional<std::int16_t> version_of(ByteView bytes) {
  if (bytes.size() < sizeof(std::int16_t)) return std::nullopt;
  const auto version = load_big_endian<std::int16_t>(bytes.data());
  if (version < 0) return std::nullopt;
  return version;
}

template <class Message>
std::optional<Message> decode_versioned(const Bytes& bytes,
                                        std::optional<std::int16_t> first_flexible = {}) {
  const auto version = version_of(bytes.view());
  if (!version) return std::nullopt;
  const bool flexible = first_flexible && *version >= *first_flexible;
  return decode<Message>(bytes.slice(sizeof(std::int16_t)),
                         {flexible ? Encoding::flexible : Encoding::classic, *version});
}

}  // namespace faultline::wire
