#pragma once

#include <boost/endian/conversion.hpp>

#include <concepts>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

namespace faultline {

using ByteView = std::span<const std::uint8_t>;

inline ByteView as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline std::string_view as_text(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

template <std::integral T>
T load_big_endian(const std::uint8_t* from) {
  return boost::endian::endian_load<T, sizeof(T), boost::endian::order::big>(from);
}

template <std::integral T>
void store_big_endian(std::uint8_t* to, T value) {
  boost::endian::endian_store<T, sizeof(T), boost::endian::order::big>(to, value);
}

/// A slice of an immutable buffer. Copies and slices share the buffer and keep it alive.
class Bytes {
 public:
  Bytes() = default;
  Bytes(std::shared_ptr<const std::uint8_t[]> buffer, ByteView view)
      : buffer_(std::move(buffer)), view_(view) {}

  static Bytes copy_of(ByteView bytes);
  static Bytes copy_of(std::string_view text) { return copy_of(as_bytes(text)); }

  const std::uint8_t* data() const { return view_.data(); }
  std::size_t size() const { return view_.size(); }
  bool empty() const { return view_.empty(); }
  ByteView view() const { return view_; }
  std::string_view text() const { return as_text(view_); }

  Bytes slice(std::size_t position, std::size_t size = std::dynamic_extent) const {
    return {buffer_, view_.subspan(position, size)};
  }
  void remove_prefix(std::size_t size) { view_ = view_.subspan(size); }

  /// Grows over `next` if that is the following slice of the same buffer.
  bool extend(const Bytes& next) {
    if (buffer_ != next.buffer_ || data() + size() != next.data()) return false;
    view_ = {data(), size() + next.size()};
    return true;
  }

  friend bool operator==(const Bytes& a, const Bytes& b) { return a.text() == b.text(); }

 private:
  std::shared_ptr<const std::uint8_t[]> buffer_;
  ByteView view_;
};

/// Builds a buffer, then gives it up as Bytes without a copy.
class ByteWriter {
 public:
  ByteWriter() = default;
  explicit ByteWriter(std::size_t capacity) { reallocate(capacity); }
  ByteWriter(ByteWriter&& other) noexcept { *this = std::move(other); }
  ByteWriter& operator=(ByteWriter&& other) noexcept;

  std::uint8_t* data() { return buffer_.get(); }
  std::size_t size() const { return size_; }
  ByteView view() const { return {buffer_.get(), size_}; }

  /// Adds `size` bytes for the caller to fill in, and returns the first.
  std::uint8_t* grow(std::size_t size) {
    if (capacity_ - size_ < size) reallocate(std::max(2 * capacity_, size_ + size));
    size_ += size;
    return data() + size_ - size;
  }
  void shrink_to(std::size_t size) { size_ = size; }

  void append(ByteView bytes) {
    if (!bytes.empty()) std::memcpy(grow(bytes.size()), bytes.data(), bytes.size());
  }
  /// Appends an integer, most significant byte first.
  template <std::integral T>
  void put(T value) {
    store_big_endian(grow(sizeof(T)), value);
  }

  /// Leaves the writer empty.
  Bytes finish();

 private:
  void reallocate(std::size_t capacity);

  std::shared_ptr<std::uint8_t[]> buffer_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace faultline
