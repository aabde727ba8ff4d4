#pragma once

#include <boost/container/small_vector.hpp>

#include <span>

#include "core/runtime/bytes.hpp"

namespace faultline {

/// Bytes that stay in their file until a socket takes them: what File::share gives on a real node.
/// Only the runtime that made one knows what is behind it.
struct FileRange {
  std::size_t size = 0;
};

/// A run of bytes held as a chain of shared slices, so that a record batch passes from a socket to
/// a file and on to other sockets without being copied. Also serves as a queue of bytes.
///
/// One that holds a FileRange can be copied, appended and sent, but not read or cut.
class Payload {
 public:
  Payload() = default;
  Payload(Bytes bytes) { append(std::move(bytes)); }
  explicit Payload(const std::shared_ptr<const FileRange>& range);
  Payload(const Payload&) = default;
  Payload& operator=(const Payload&) = default;
  Payload(Payload&& other) noexcept { *this = std::move(other); }
  Payload& operator=(Payload&& other) noexcept;

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  /// None of them is empty, except one that stands for a FileRange.
  std::span<const Bytes> pieces() const {
    return {pieces_.data() + first_, pieces_.size() - first_};
  }
  /// The range that one of pieces() stands for and keeps alive, if it does.
  static const FileRange* file_range(const Bytes& piece) {
    return piece.empty() ? reinterpret_cast<const FileRange*>(piece.data()) : nullptr;
  }

  /// Neighbouring slices of one buffer join again, so a split in transit leaves no trace.
  void append(Bytes bytes);
  void append(Payload other);

  /// Removes the first `size` bytes, which must be there, and returns them.
  Payload take(std::size_t size);
  /// The same as one slice. Copies only if the bytes lie in several pieces.
  Bytes take_contiguous(std::size_t size);
  void drop(std::size_t size);
  /// Copies the first bytes, which must be there, without removing them.
  void peek(std::span<std::uint8_t> into) const;
  Bytes flatten() const { return Payload(*this).take_contiguous(size_); }

  friend bool operator==(const Payload& a, const Payload& b) { return a.flatten() == b.flatten(); }

 private:
  Bytes take_from_first_piece(std::size_t most);

  boost::container::small_vector<Bytes, 2> pieces_;
  std::size_t first_ = 0;
  std::size_t size_ = 0;
};

}  // namespace faultline
