#include "core/wire/batch_builder.hpp"

#include <algorithm>
#include <bit>

#include "core/runtime/assert.hpp"
#include "core/runtime/runtime.hpp"
#include "core/wire/compression.hpp"
#include "core/wire/encoder.hpp"

namespace faultline::wire {
namespace {

std::uint64_t zigzag(std::int64_t value) {
  return (static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63);
}

/// Takes a record's fields as RecordWriter does, and only counts their bytes.
struct RecordSizer {
  void varint(std::int64_t value) { size += (std::bit_width(zigzag(value) | 1) + 6) / 7; }
  void bytes(ByteView content) { size += content.size(); }

  std::size_t size = 0;
};

struct RecordWriter {
  void varint(std::int64_t value) const { put_unsigned_varint(out, zigzag(value)); }
  void bytes(ByteView content) const { out.append(content); }

  ByteWriter& out;
};

void put_record(auto& sink, const NewRecord& record, std::int64_t timestamp_delta,
                std::int32_t offset_delta) {
  const auto put_nullable = [&](std::optional<ByteView> content) {
    sink.varint(content ? std::ssize(*content) : -1);
    if (content) sink.bytes(*content);
  };
  sink.varint(0);  // the attributes: one byte, with no bit in use
  sink.varint(timestamp_delta);
  sink.varint(offset_delta);
  put_nullable(record.key);
  put_nullable(record.value);
  sink.varint(std::ssize(record.headers));
  for (const RecordHeader& header : record.headers) {
    put_nullable(as_bytes(header.key));
    put_nullable(header.value);
  }
}

std::size_t with_length(std::size_t record_size) {
  RecordSizer sizer{record_size};
  sizer.varint(static_cast<std::int64_t>(record_size));
  return sizer.size;
}

/// With the offset deltas that they had.
Bytes encode_records(std::span<const Record> records, Offset base_offset, WallTime base_timestamp) {
  const auto ticks = [](WallTime time) {
    return static_cast<std::uint64_t>(time.time_since_epoch().count());
  };
  ByteWriter out;
  const RecordWriter writer{out};
  for (const Record& record : records) {
    const std::vector<RecordHeader> headers = record.headers();
    const NewRecord content{record.timestamp, record.key, record.value, headers};
    // Unsigned, so that the difference wraps as a reader's sum does.
    const auto later = static_cast<std::int64_t>(ticks(record.timestamp) - ticks(base_timestamp));
    const auto offset_delta = static_cast<std::int32_t>(record.offset - base_offset);
    RecordSizer sizer;
    put_record(sizer, content, later, offset_delta);
    writer.varint(static_cast<std::int64_t>(sizer.size));
    put_record(writer, content, later, offset_delta);
  }
  return out.finish();
}

}  // namespace

void BatchBuilder::add(const NewRecord& record) {
  const std::size_t size = encoded_size(record);
  if (empty()) {
    // Many batches get no second record, so the first allocation is exact.
    out_ = ByteWriter(batch_header_size + with_length(size));
    out_.grow(batch_header_size);
    base_timestamp_ = max_timestamp_ = record.timestamp;
  }
  const RecordWriter writer{out_};
  writer.varint(static_cast<std::int64_t>(size));
  put_record(writer, record, timestamp_delta(record), count_);
  max_timestamp_ = std::max(max_timestamp_, record.timestamp);
  ++count_;
}

std::size_t BatchBuilder::size_with(const NewRecord& record) const {
  return size() + with_length(encoded_size(record));
}

void BatchBuilder::charge(Runtime& runtime) const {
  runtime.charge(Work::record, count_);
  runtime.charge(Work::checksum_byte, size());
  if (compression_ != CompressionType::none) runtime.charge(Work::compress_byte, size());
}

RecordBatch BatchBuilder::build(ProducerStamp producer) {
  FAULTLINE_ASSERT(!empty(), "a batch needs a record");
  ByteWriter batch = std::move(out_);
  if (compression_ != CompressionType::none) {
    const Bytes plain = batch.finish();
    batch.grow(batch_header_size);
    compress(compression_, plain.view().subspan(batch_header_size), batch);
  }
  using namespace batch_layout;
  std::uint8_t* header = batch.data();
  BaseOffset::store(header, 0);
  Length::store(header, static_cast<std::int32_t>(batch.size() - Length::end));
  PartitionLeaderEpoch::store(header, LeaderEpoch().value);
  Magic::store(header, magic);
  Attributes::store(header, static_cast<std::uint16_t>(compression_));
  LastOffsetDelta::store(header, count_ - 1);
  BaseTimestamp::store(header, base_timestamp_.time_since_epoch().count());
  MaxTimestamp::store(header, max_timestamp_.time_since_epoch().count());
  RecordCount::store(header, std::exchange(count_, 0));
  return seal_batch(std::move(batch), producer);
}

std::int64_t BatchBuilder::timestamp_delta(const NewRecord& record) const {
  return empty() ? 0 : (record.timestamp - base_timestamp_).count();
}

std::size_t BatchBuilder::encoded_size(const NewRecord& record) const {
  RecordSizer sizer;
  put_record(sizer, record, timestamp_delta(record), count_);
  return sizer.size;
}

RecordBatch rebuild_batch(const RecordBatch& original, std::span<const Record> kept,
                          std::optional<WallTime> delete_horizon) {
  // From these, no record's timestamp takes more bytes than it did.
  const bool own_times = original.timestamp_type() == TimestampType::create_time;
  const WallTime old_base = own_times ? original.base_timestamp() : original.max_timestamp();
  const WallTime base_timestamp = kept.empty() ? no_timestamp : delete_horizon.value_or(old_base);
  const Bytes plain = encode_records(kept, original.base_offset(), base_timestamp);
  // Better a tombstone that stays than a batch that cannot be read.
  if (delete_horizon && plain.size() > max_inflated_size) return rebuild_batch(original, kept, {});

  const CompressionType codec = kept.empty() ? CompressionType::none : original.compression();
  ByteWriter batch;
  batch.append(original.bytes().view().first(batch_header_size));
  compress(codec, plain.view(), batch);

  using namespace batch_layout;
  std::uint8_t* const header = batch.data();
  const int others = Attributes::load(header) & ~(compression_mask | delete_horizon_flag);
  const int flag = delete_horizon && !kept.empty() ? delete_horizon_flag : 0;
  Attributes::store(header, static_cast<std::uint16_t>(others | flag | static_cast<int>(codec)));
  Length::store(header, static_cast<std::int32_t>(batch.size() - Length::end));
  BaseTimestamp::store(header, base_timestamp.time_since_epoch().count());
  if (!kept.empty()) {
    const WallTime newest = std::ranges::max(kept, {}, &Record::timestamp).timestamp;
    MaxTimestamp::store(header, newest.time_since_epoch().count());
  }
  RecordCount::store(header, static_cast<std::int32_t>(kept.size()));
  return seal_batch(std::move(batch), original.producer());
}

}  // namespace faultline::wire
