#include "core/log/batch_cursor.hpp"

namespace faultline::log {

bool BatchCursor::next() {
  if (error_ || next_.position == end_ || !fill(wire::batch_header_size)) return false;
  const wire::BatchHeader header(buffer_.data());
  if (!header.well_formed()) return stop_at_damage();
  const bool expected =
      next_.base.valid() ? header.base_offset() == next_.base : header.last_offset() == next_.last;
  if (!expected) return stop_at_damage();

  const std::size_t size = header.size();
  const Offset end = header.end_offset();
  if (!fill(size)) return false;
  batch_ = buffer_.slice(0, size);
  if (!batch().crc_matches()) return stop_at_damage();
  buffer_.remove_prefix(size);
  next_ = {.position = next_.position + size, .base = end};
  return true;
}

bool BatchCursor::fill(std::size_t size) {
  constexpr std::size_t max_read_ahead = 1 << 20;
  if (buffer_.size() >= size) return true;
  if (next_.position + size > end_) return stop_at_damage();
  auto bytes = file_.read(next_.position, std::max(size, read_ahead_));
  read_ahead_ = std::min(4 * read_ahead_, max_read_ahead);
  if (!bytes) {
    error_ = bytes.error();
    return false;
  }
  buffer_ = std::move(*bytes);
  return buffer_.size() >= size || stop_at_damage();
}

bool BatchCursor::stop_at_damage() {
  error_ = damaged_data();
  return false;
}

}  // namespace faultline::log
