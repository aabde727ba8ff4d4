#include "core/wire/decoder.hpp"

#include <algorithm>

namespace faultline::wire {

void Decoder::fail() {
  ok_ = false;
  piece_ = {};
  rest_ = {};
}

void Decoder::read_content(std::string& text, std::size_t size) {
  if (size <= piece_.size()) {
    text = piece_.text().substr(0, size);
    return piece_.remove_prefix(size);
  }
  text.resize(size);
  read_into({reinterpret_cast<std::uint8_t*>(text.data()), size});
}

std::int64_t Decoder::read_length(bool of_string) {
  std::int64_t length = 0;
  if (format_.encoding == Encoding::flexible) {
    length = std::int64_t{read_varint()} - 1;
    if (of_string && length > INT16_MAX) fail();
  } else if (format_.encoding == Encoding::classic && of_string) {
    length = next<std::int16_t>();
  } else {
    length = next<std::int32_t>();
  }
  if (length < 0 || static_cast<std::size_t>(length) <= remaining()) return length;
  fail();
  return 0;
}

std::size_t Decoder::read_required_length(bool of_string) {
  const std::int64_t length = read_length(of_string);
  if (length >= 0) return length;
  if (format_.encoding != Encoding::jute) fail();
  return 0;
}

std::uint32_t Decoder::read_long_varint(std::uint8_t first) {
  std::uint32_t value = first & 0x7fU;
  for (int shift = 7; shift < 32; shift += 7) {
    const auto byte = next<std::uint8_t>();
    value |= std::uint32_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  fail();
  return 0;
}

void Decoder::read_into(std::span<std::uint8_t> into) {
  if (into.size() > remaining()) return fail();
  while (!into.empty()) {
    if (piece_.empty()) next_piece();
    const std::size_t size = std::min(into.size(), piece_.size());
    std::memcpy(into.data(), piece_.data(), size);
    piece_.remove_prefix(size);
    into = into.subspan(size);
  }
}

Payload Decoder::take(std::size_t size) {
  if (size > remaining()) fail();
  if (!ok_ || size == 0) return {};
  const std::size_t from_piece = std::min(size, piece_.size());
  Payload taken(piece_.slice(0, from_piece));
  piece_.remove_prefix(from_piece);
  if (from_piece < size) taken.append(rest_.take(size - from_piece));
  return taken;
}

}  // namespace faultline::wire
