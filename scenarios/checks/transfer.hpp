#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/wire/decoder.hpp"
#include "core/wire/encoder.hpp"

/// Carries a struct that declares its `fields`, whole, between two processes of the same build.
namespace faultline::scenario {

/// The one encoding that puts no limit on a string.
inline constexpr wire::Format transfer_format{.encoding = wire::Encoding::jute};

template <class Message>
std::string pack(const Message& message) {
  return std::string(wire::encode(message, transfer_format).flatten().text());
}

/// None if `bytes` are cut short or malformed.
template <class Message>
std::optional<Message> unpack(std::string_view bytes) {
  return wire::decode<Message>(Bytes::copy_of(bytes), transfer_format);
}

}  // namespace faultline::scenario
