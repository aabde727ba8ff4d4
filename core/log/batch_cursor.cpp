#include "core/log/batch_cursor.hpp"

namespace faultline::log {

bool BatchCursor::next() {
  if (error_) return false;
  buffer_.remove_prefix(std::min(batch_size_, buffer_.size()));
  position_ += std::exchange(batch_size_, 0);
  if (position_ == end_ || !fill(wire::batch_header_size)) return false;
  if (!header().well_formed() || header().size() > end_ - position_) {
    error_ = damaged_data();
    return false;
  }
  batch_size_ = header().size();
  return true;
}

std::optional<wire::RecordBatch> BatchCursor::batch() {
  if (!fill(batch_size_)) return std::nullopt;
  wire::RecordBatch whole(buffer_.slice(0, batch_size_));
  if (whole.crc_matches()) return whole;
  error_ = damaged_data();
  return std::nullopt;
}

bool BatchCursor::fill(std::size_t size) {
  constexpr std::size_t max_read_ahead = 1 << 20;
  if (buffer_.size() >= size) return true;
  if (position_ + size > end_) {
    error_ = damaged_data();
    return false;
  }
  auto bytes = file_.read(position_, std::max(size, read_ahead_));
  read_ahead_ = std::min(4 * read_ahead_, max_read_ahead);
  if (!bytes || bytes->size() < size) {
    error_ = bytes ? damaged_data() : bytes.error();
    return false;
  }
  buffer_ = std::move(*bytes);
  return true;
}

}  // namespace faultline::log
