#include "core/runtime/payload.hpp"

#include <algorithm>
#include <utility>

#include "core/runtime/assert.hpp"

namespace faultline {

// An empty slice that points at the range, so that pieces in memory pay for no second kind.
Payload::Payload(const std::shared_ptr<const FileRange>& range) : size_(range->size) {
  if (size_ == 0) return;
  const auto* address = reinterpret_cast<const std::uint8_t*>(range.get());
  pieces_.emplace_back(std::shared_ptr<const std::uint8_t[]>(range, address),
                       ByteView(address, std::size_t{0}));
}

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
  size_ += other.size_;
  for (std::size_t i = other.first_; i < other.pieces_.size(); ++i) {
    Bytes& piece = other.pieces_[i];
    const bool joined = !pieces_.empty() && !piece.empty() && pieces_.back().extend(piece);
    if (!joined) pieces_.push_back(std::move(piece));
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
    FAULTLINE_ASSERT(!piece->empty(), "peeked at a file range");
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
  FAULTLINE_ASSERT(!piece.empty(), "took bytes from a file range");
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
