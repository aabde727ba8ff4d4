#include "core/wire/batch_builder.hpp"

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

}  // namespace faultline::wire
