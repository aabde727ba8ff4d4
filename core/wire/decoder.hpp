#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/runtime/payload.hpp"
#include "core/runtime/time.hpp"
#include "core/wire/format.hpp"

namespace faultline::wire {

/// Reads fields, as core/wire/format.hpp describes, from bytes that nobody has vouched for. The
/// first flaw clears ok() and turns the remaining reads into no-ops, so check once, at the end.
/// Memory grows with the bytes that are there, never with what a length claims. As in Kafka, a
/// flexible string that is too long for the classic encoding is a flaw, so any can be echoed.
class Decoder {
 public:
  Decoder(Payload input, Format format) : format_(format), rest_(std::move(input)) {
    if (!rest_.empty()) next_piece();
  }

  /// A header and its body can differ in format.
  void set_format(Format format) { format_ = format; }
  /// More elements than this, in all arrays together, are a flaw. An element can take a hundred
  /// times the memory that it takes on the wire.
  void limit_elements(std::size_t most) { elements_left_ = most; }
  bool since(std::int16_t version) const { return format_.version >= version; }

  template <class... Fields>
  void operator()(Fields&... fields) {
    (read(fields), ...);
  }

  bool ok() const { return ok_; }
  std::size_t remaining() const { return piece_.size() + rest_.size(); }
  void fail();

 private:
  template <std::integral T>
  void read(T& value) {
    if (piece_.size() >= sizeof(T)) [[likely]] {
      value = load_big_endian<T>(piece_.data());
      piece_.remove_prefix(sizeof(T));
    } else {
      std::array<std::uint8_t, sizeof(T)> joined{};
      read_into(joined);
      value = load_big_endian<T>(joined.data());
    }
  }
  void read(bool& value) { value = next<std::int8_t>() != 0; }
  template <class T>
    requires std::is_enum_v<T>
  void read(T& value) {
    value = static_cast<T>(next<std::underlying_type_t<T>>());
  }
  template <class Tag, class Rep>
  void read(Id<Tag, Rep>& id) {
    read(id.value);
  }
  template <class Rep, class Period>
  void read(std::chrono::duration<Rep, Period>& duration) {
    duration = std::chrono::duration<Rep, Period>(next<Rep>());
  }
  void read(WallTime& time) { time = WallTime(next<WallTime::duration>()); }
  void read(Uuid& id) { read_into(id); }
  void read(std::string& text) { read_content(text, read_required_length(true)); }
  void read(Bytes& bytes) { read_content(bytes, read_required_length(false)); }
  void read(Payload& payload) { payload = take(std::max<std::int64_t>(read_length(false), 0)); }

  template <class T>
  void read(std::vector<T>& items) {
    read_content(items, read_required_length(false));
  }

  template <class T>
  void read(std::optional<T>& nullable) {
    nullable.reset();
    const std::int64_t length = read_length(std::same_as<T, std::string>);
    if (length >= 0) read_content(nullable.emplace(), length);
  }

  template <class T>
    requires requires(T& message, Decoder& io) { T::fields(message, io); }
  void read(T& message) {
    T::fields(message, *this);
    if (format_.encoding != Encoding::flexible) return;
    for (std::uint32_t count = read_varint(); count > 0 && ok_; --count) read_tagged_field(message);
  }

  template <class T>
  void read_tagged_field(T& message) {
    const std::uint32_t found = read_varint();
    Decoder value(take(read_varint()), format_);
    auto read_tag = [&](std::uint32_t tag, auto& field) {
      if (tag == found) value(field.emplace());
    };
    if constexpr (requires { T::tagged_fields(message, read_tag); }) {
      T::tagged_fields(message, read_tag);
    }
    if (!value.ok()) fail();
  }

  void read_content(std::string& text, std::size_t size);
  void read_content(Bytes& bytes, std::size_t size) { bytes = take(size).flatten(); }
  template <class T>
  void read_content(std::vector<T>& items, std::size_t count) {
    items.clear();
    if (count > elements_left_) return fail();
    elements_left_ -= count;
    items.reserve(std::min<std::size_t>(count, 16));
    while (items.size() < count && ok_) read(items.emplace_back());
  }

  template <class T>
  T next() {
    T value{};
    read(value);
    return value;
  }

  /// Negative for null. A length is never more than the bytes that remain.
  std::int64_t read_length(bool of_string);
  std::size_t read_required_length(bool of_string);
  std::uint32_t read_varint() {
    const auto first = next<std::uint8_t>();
    return first < 0x80 ? first : read_long_varint(first);
  }
  std::uint32_t read_long_varint(std::uint8_t first);
  void next_piece() { piece_ = rest_.take_from_first_piece(rest_.size()); }
  void read_into(std::span<std::uint8_t> into);
  Payload take(std::size_t size);

  Format format_;
  bool ok_ = true;
  std::size_t elements_left_ = SIZE_MAX;
  Bytes piece_;
  Payload rest_;
};

/// None if the bytes are malformed. Bytes after the message are ignored, as Kafka ignores them.
template <class Message>
std::optional<Message> decode(Payload bytes, Format format) {
  Decoder decoder(std::move(bytes), format);
  Message message;
  decoder(message);
  if (!decoder.ok()) return std::nullopt;
  return message;
}

}  // namespace faultline::wire
