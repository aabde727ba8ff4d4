#include "core/runtime/payload.hpp"

#include <algorithm>
#include <utility>

#include "core/runtime/assert.hpp"

namespace faultline {

Payload& Payload::operator=(Payload&& other) noexcept {
  pieces_ = std::move(other.pieces_);
  other.pieces_.clear();
  first_ = std::exchange(other.first_, 0);
  size_ = std::exchange(other.size_, 0);
  return *this;
}

void Payload::append(Bytes bytes) {
  if (bytes.empty()) return;
  size_ += bytes.size();
  if (pieces_.empty() || !pieces_.back().extend(bytes)) pieces_.push_back(std::move(bytes));
}

void Payload::append(Payload other) {
  for (std::size_t i = other.first_; i < other.pieces_.size(); ++i) {
    append(std::move(other.pieces_[i]));
  }
}

Payload Payload::take(std::size_t size) {
  if (size == size_) return std::move(*this);
  Payload taken;
  while (taken.size() < size) taken.append(take_from_first_piece(size - taken.size()));
  return taken;
}

Bytes Payload::take_contiguous(std::size_t size) {
  if (size == 0) return {};
  Bytes first = take_from_first_piece(size);
  if (first.size() == size) return first;
  ByteWriter joined(size);
  joined.append(first.view());
  while (joined.size() < size) joined.append(take_from_first_piece(size - joined.size()).view());
  return joined.finish();
}

void Payload::drop(std::size_t size) {
  while (size > 0) size -= take_from_first_piece(size).size();
}

void Payload::peek(std::span<std::uint8_t> into) const {
  FAULTLINE_ASSERT(into.size() <= size_, "peeked at {} of {} bytes", into.size(), size_);
  for (const Bytes* piece = pieces().data(); !into.empty(); ++piece) {
    const std::size_t size = std::min(into.size(), piece->size());
    std::memcpy(into.data(), piece->data(), size);
    into = into.subspan(size);
  }
}

Bytes Payload::take_from_first_piece(std::size_t most) {
  FAULTLINE_ASSERT(most <= size_, "took {} of {} bytes", most, size_);
  Bytes& piece = pieces_[first_];
  if (most < piece.size()) {
    Bytes taken = piece.slice(0, most);
    piece.remove_prefix(most);
    size_ -= most;
    return taken;
  }
  Bytes taken = std::move(piece);
  size_ -= taken.size();
  // Spent slots are reclaimed once they are half of all, which costs a constant for each piece.
  if (2 * ++first_ >= pieces_.size()) {
    const auto spent = static_cast<std::ptrdiff_t>(std::exchange(first_, 0));
    pieces_.erase(pieces_.begin(), pieces_.begin() + spent);
  }
  return taken;
}

}  // namespace faultline
