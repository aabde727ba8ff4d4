#pragma once

#include "core/runtime/disk.hpp"
#include "core/wire/record_batch.hpp"

namespace faultline::log {

/// Not the disk's failure but the content's: the bytes are not the batches they should be.
inline std::error_code damaged_data() { return std::make_error_code(std::errc::bad_message); }

/// Walks over the batches in a segment's file. It reads little at first and more as it goes on.
class BatchCursor {
 public:
  BatchCursor(File& file, std::uint64_t position)
      : file_(file), end_(file.size()), position_(position) {}

  /// Moves to the next batch, if it has a well-formed header and lies wholly in the file.
  bool next();
  /// Why it stopped: nothing at the end of the file, damaged_data(), or a disk error.
  std::error_code error() const { return error_; }

  std::uint64_t position() const { return position_; }
  /// Lasts until the next call of next() or batch().
  wire::BatchHeader header() const { return wire::BatchHeader(buffer_.data()); }
  /// None, with an error(), if it cannot be read or its CRC is wrong.
  std::optional<wire::RecordBatch> batch();

 private:
  bool fill(std::size_t size);

  File& file_;
  std::uint64_t end_;
  std::uint64_t position_;
  std::size_t batch_size_ = 0;
  std::size_t read_ahead_ = 8 << 10;
  /// Starts at position_.
  Bytes buffer_;
  std::error_code error_;
};

}  // namespace faultline::log
