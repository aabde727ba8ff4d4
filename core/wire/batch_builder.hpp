#pragma once

#include <span>

#include "core/wire/record_reader.hpp"

namespace faultline::wire {

/// A record to be written. The builder copies what the views show.
struct NewRecord {
  WallTime timestamp;
  std::optional<ByteView> key;
  std::optional<ByteView> value;
  std::span<const RecordHeader> headers;
};

/// Gathers records into one batch, with offsets from 0, as a producer sends it.
class BatchBuilder {
 public:
  explicit BatchBuilder(CompressionType compression = CompressionType::none)
      : compression_(compression) {}

  void add(const NewRecord& record);

  bool empty() const { return count_ == 0; }
  std::int32_t record_count() const { return count_; }
  /// Of the batch with its header, before any compression.
  std::size_t size() const { return std::max(out_.size(), batch_header_size); }
  /// What size() would be after add(record).
  std::size_t size_with(const NewRecord& record) const;

  /// Declares the work of encoding, compressing and checksumming. Call it before build().
  void charge(Runtime& runtime) const;

  /// Needs at least one record, and leaves the builder empty. To send the batch again under
  /// another stamp, see RecordBatch::stamped. The stamp says whether it is transactional.
  RecordBatch build(ProducerStamp producer = {});

 private:
  std::int64_t timestamp_delta(const NewRecord& record) const;
  /// Without the length in front of it.
  std::size_t encoded_size(const NewRecord& record) const;

  CompressionType compression_;
  ByteWriter out_;
  std::int32_t count_ = 0;
  WallTime base_timestamp_;
  WallTime max_timestamp_;
};

/// `original` with only `kept` of its records, which may be none, as compaction leaves it. Its
/// first and last offsets, its producer and its leader epoch stay.
RecordBatch rebuild_batch(const RecordBatch& original, std::span<const Record> kept,
                          std::optional<WallTime> delete_horizon);

}  // namespace faultline::wire
