#include "core/runtime/payload.hpp"

#include <algorithm>
#include <utility>

#include "core/runtime/assert.hpp"

namespace faultline {

// An empty slice that points at the range, so that pieces in memory pay for no second kind.
Payload::Payload(const std::shared_ptr<const FileRange>& range) : size_(range->size) {
  if (size_ == 0) return;
  const auto* address = reinterpret_cast<const std::uint8_t*>(range.get());
  only_ = {std::shared_ptr<const std::uint8_t[]>(range, address), {address, std::size_t{0}}};
}

void Payload::append(Bytes bytes) {
  const std::size_t added = bytes.size();
  if (added == 0) return;
  if (empty()) {
    only_ = std::move(bytes);
  } else {
    link(std::move(bytes));
  }
  size_ += added;
}

void Payload::append(Payload other) {
  if (other.empty()) return;
  if (empty()) {
    *this = std::move(other);
    return;
  }
  size_ += other.size_;
  if (other.several_.empty()) return link(std::move(other.only_));
  for (Bytes& piece : std::span(other.several_).subspan(other.spent_)) link(std::move(piece));
}

void Payload::link(Bytes piece) {
  Bytes& last = several_.empty() ? only_ : several_.back();
  if (!piece.empty() && last.extend(piece)) return;
  if (several_.empty()) {
    several_.reserve(4);
    several_.push_back(std::move(only_));
  }
  several_.push_back(std::move(piece));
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

Bytes Payload::flatten() const {
  const bool is_flat = several_.empty() && !empty() && !only_.empty();
  return is_flat ? only_ : Payload(*this).take_contiguous(size_);
}

Bytes Payload::take_from_first_piece(std::size_t most) {
  FAULTLINE_ASSERT(most <= size_ && !empty(), "took {} of {} bytes", most, size_);
  Bytes& piece = several_.empty() ? only_ : several_[spent_];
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
  if (!several_.empty() && 2 * ++spent_ >= several_.size()) {
    const auto spent = static_cast<std::ptrdiff_t>(std::exchange(spent_, 0));
    several_.erase(several_.begin(), several_.begin() + spent);
  }
  return taken;
}

}  // namespace faultline
