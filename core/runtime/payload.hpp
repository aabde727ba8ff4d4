#pragma once

#include <span>
#include <utility>
#include <vector>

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
  Payload(Bytes bytes) {
    size_ = bytes.size();
    if (size_ > 0) only_ = std::move(bytes);
  }
  explicit Payload(const std::shared_ptr<const FileRange>& range);
  Payload(const Payload&) = default;
  Payload& operator=(const Payload&) = default;
  Payload(Payload&& other) noexcept
      : only_(std::move(other.only_)),
        several_(std::move(other.several_)),
        spent_(std::exchange(other.spent_, 0)),
        size_(std::exchange(other.size_, 0)) {}
  Payload& operator=(Payload&& other) noexcept {
    only_ = std::move(other.only_);
    several_ = std::exchange(other.several_, {});
    spent_ = std::exchange(other.spent_, 0);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  /// None of them is empty, except one that stands for a FileRange.
  std::span<const Bytes> pieces() const {
    if (several_.empty()) return {&only_, empty() ? 0U : 1U};
    return std::span(several_).subspan(spent_);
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
  /// Removes the first piece, or its first `most` bytes, which must be there.
  Bytes take_from_first_piece(std::size_t most);
  void drop(std::size_t size);
  /// Copies the first bytes, which must be there, without removing them.
  void peek(std::span<std::uint8_t> into) const;
  Bytes flatten() const;

  friend bool operator==(const Payload& a, const Payload& b) { return a.flatten() == b.flatten(); }

 private:
  /// Puts a piece behind at least one other.
  void link(Bytes piece);

  /// Most payloads are one piece, and are moved many times. So that one needs no vector.
  Bytes only_;
  std::vector<Bytes> several_;
  /// How many at the front of `several_` have been taken.
  std::size_t spent_ = 0;
  std::size_t size_ = 0;
};

}  // namespace faultline
