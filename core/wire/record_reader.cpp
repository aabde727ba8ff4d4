#include "core/wire/record_reader.hpp"

#include "core/runtime/runtime.hpp"
#include "core/wire/compression.hpp"

namespace faultline::wire {
namespace {

/// Reads the fields of a record. After a flaw it has nothing left, and ok() is false.
class RecordCursor {
 public:
  explicit RecordCursor(ByteView bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  ByteView rest() const { return rest_; }

  std::int64_t varint() {
    std::uint64_t zigzag = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const std::uint8_t byte = rest_.front();
      rest_ = rest_.subspan(1);
      zigzag |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return static_cast<std::int64_t>((zigzag >> 1) ^ (0 - (zigzag & 1)));
    }
    fail();
    return 0;
  }

  ByteView take(std::int64_t size) {
    if (size < 0 || size > std::ssize(rest_)) {
      fail();
      return {};
    }
    const ByteView taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  std::optional<ByteView> nullable() {
    const std::int64_t size = varint();
    if (size < 0) return std::nullopt;
    return take(size);
  }

  void for_each_header(auto visit) {
    std::int64_t count = varint();
    if (count < 0) fail();
    for (; count > 0 && ok_; --count) {
      const std::string_view key = as_text(take(varint()));
      visit(RecordHeader{key, nullable()});
    }
  }

 private:
  void fail() {
    ok_ = false;
    rest_ = {};
  }

  ByteView rest_;
  bool ok_ = true;
};

std::optional<Record> parse_record(ByteView bytes, const BatchHeader& batch) {
  RecordCursor fields(bytes);
  fields.take(1);  // attributes, of which the format has none
  const auto timestamp_delta = static_cast<std::uint64_t>(fields.varint());
  const std::int64_t offset_delta = fields.varint();
  if (offset_delta < 0 || offset_delta > batch.last_offset_delta()) return std::nullopt;

  Record record{.offset = batch.base_offset() + offset_delta, .timestamp = batch.max_timestamp()};
  if (batch.timestamp_type() == TimestampType::create_time) {
    // Unsigned, so that the sum wraps as Java's does.
    const auto base = static_cast<std::uint64_t>(batch.base_timestamp().time_since_epoch().count());
    record.timestamp = WallTime(WallTime::duration(base + timestamp_delta));
  }
  record.key = fields.nullable();
  record.value = fields.nullable();
  record.encoded_headers = fields.rest();
  fields.for_each_header([](const RecordHeader&) {});
  if (!fields.ok() || !fields.rest().empty()) return std::nullopt;
  return record;
}

}  // namespace

std::vector<RecordHeader> Record::headers() const {
  std::vector<RecordHeader> all;
  RecordCursor(encoded_headers).for_each_header([&](const RecordHeader& header) {
    all.push_back(header);
  });
  return all;
}

RecordReader::RecordReader(const RecordBatch& batch) : batch_(batch) {
  auto body = decompress(batch.compression(), batch.bytes().slice(batch_header_size));
  ok_ = body.has_value();
  if (ok_) body_ = std::move(*body);
  rest_ = body_.view();
}

std::optional<Record> RecordReader::next() {
  if (!ok_) return std::nullopt;
  if (records_read_ >= batch_.record_count()) {
    ok_ = records_read_ == batch_.record_count() && rest_.empty();
    return std::nullopt;
  }
  RecordCursor records(rest_);
  auto record = parse_record(records.take(records.varint()), batch_);
  rest_ = records.rest();
  ++records_read_;
  ok_ = record.has_value();
  return record;
}

void RecordReader::charge(Runtime& runtime) const {
  runtime.charge(Work::checksum_byte, batch_.size());
  runtime.charge(Work::record, records_read_);
  if (batch_.compression() != CompressionType::none) {
    runtime.charge(Work::decompress_byte, body_.size());
  }
}

}  // namespace faultline::wire
