#pragma once

#include <boost/container/small_vector.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/runtime/payload.hpp"
#include "core/runtime/time.hpp"
#include "core/wire/format.hpp"

namespace faultline::wire {

inline void put_unsigned_varint(ByteWriter& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.put(static_cast<std::uint8_t>(value | 0x80));
  out.put(static_cast<std::uint8_t>(value));
}

/// Writes fields, as core/wire/format.hpp describes. Payload fields are linked in, not copied.
class Encoder {
 public:
  explicit Encoder(Format format) : format_(format), out_(initial_capacity) {}
  /// An encoder whose result starts with the int32 size of the rest, as a connection carries it.
  static Encoder framed(Format format);

  /// A header and its body can differ in format.
  void set_format(Format format) { format_ = format; }
  bool since(std::int16_t version) const { return format_.version >= version; }

  template <class... Fields>
  void operator()(const Fields&... fields) {
    (write(fields), ...);
  }

  Payload finish();

 private:
  static constexpr std::size_t initial_capacity = 160;

  struct Insert {
    std::size_t position;
    Payload payload;
  };

  template <std::integral T>
  void write(T value) {
    out_.put(value);
  }
  void write(bool value) { out_.put<std::int8_t>(value ? 1 : 0); }
  template <class T>
    requires std::is_enum_v<T>
  void write(T value) {
    write(static_cast<std::underlying_type_t<T>>(value));
  }
  template <class Tag, class Rep>
  void write(Id<Tag, Rep> id) {
    write(id.value);
  }
  template <class Rep, class Period>
  void write(std::chrono::duration<Rep, Period> duration) {
    write(duration.count());
  }
  void write(WallTime time) { write(time.time_since_epoch()); }
  void write(const Uuid& id) { out_.append(id); }
  void write(const std::string& text);
  void write(const Bytes& bytes);
  void write(const Payload& payload);

  template <class T>
  void write(const std::vector<T>& items) {
    write_length(std::ssize(items), false);
    for (const T& item : items) write(item);
  }

  template <class T>
  void write(const std::optional<T>& nullable) {
    if (nullable) return write(*nullable);
    write_length(-1, std::same_as<T, std::string>);
  }

  template <class T>
    requires requires(const T& message, Encoder& io) { T::fields(message, io); }
  void write(const T& message) {
    T::fields(message, *this);
    if (format_.encoding == Encoding::flexible) write_tagged_fields(message);
  }

  template <class T>
  void write_tagged_fields(const T& message) {
    // A count below 128 is one byte, so it can be filled in afterwards.
    const std::size_t count_position = out_.size();
    out_.put<std::uint8_t>(0);
    auto write_tag = [&](std::uint32_t tag, const auto& field) {
      if (!field) return;
      Encoder value(format_);
      value(*field);
      write_tag_value(tag, value.finish());
      ++out_.data()[count_position];
    };
    if constexpr (requires { T::tagged_fields(message, write_tag); }) {
      T::tagged_fields(message, write_tag);
    }
  }

  void write_tag_value(std::uint32_t tag, const Payload& value);
  void write_length(std::int64_t length, bool of_string);

  Format format_;
  bool framed_ = false;
  ByteWriter out_;
  boost::container::small_vector<Insert, 1> inserts_;
};

template <class Message>
Payload encode(const Message& message, Format format) {
  Encoder encoder(format);
  encoder(message);
  return encoder.finish();
}

}  // namespace faultline::wire
