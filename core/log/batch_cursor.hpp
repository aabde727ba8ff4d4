#pragma once

#include "core/runtime/disk.hpp"
#include "core/wire/record_batch.hpp"

namespace faultline::log {

/// Not the disk's failure but the content's: the bytes are not the batches they should be. No disk
/// call gives this code.
inline std::error_code damaged_data() {
  return std::make_error_code(std::errc::illegal_byte_sequence);
}

/// Where a batch lies, and one of its offsets. A CRC does not cover a batch's base offset, so that
/// has to be known from elsewhere.
struct Landmark {
  std::uint64_t position = 0;
  Offset base;
  /// Stands in for an invalid `base`.
  Offset last;
};

/// Walks over the batches in a segment's file, for as long as they are sound: whole, with the right
/// CRC, and each starting where the last one ended.
class BatchCursor {
 public:
  /// To the end of the file. It reads little at first and more as it goes on.
  BatchCursor(File& file, const Landmark& from) : file_(file), end_(file.size()), next_(from) {}
  /// Over `bytes`, which have been read from `from` on.
  BatchCursor(File& file, const Landmark& from, Bytes bytes)
      : file_(file), end_(from.position + bytes.size()), next_(from), buffer_(std::move(bytes)) {}

  bool next();
  /// Why it stopped: nothing at the end, damaged_data(), or a disk error.
  std::error_code error() const { return error_; }

  /// These two are for after a next() that succeeded.
  wire::RecordBatch batch() const { return wire::RecordBatch(batch_); }
  std::uint64_t position() const { return next_.position - batch_.size(); }

 private:
  bool fill(std::size_t size);
  bool stop_at_damage();

  File& file_;
  std::uint64_t end_;
  Landmark next_;
  std::size_t read_ahead_ = 8 << 10;
  Bytes batch_;
  /// Starts at next_.
  Bytes buffer_;
  std::error_code error_;
};

}  // namespace faultline::log
