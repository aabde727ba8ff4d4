#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/wire/batch_builder.hpp"
#include "core/wire/compression.hpp"

namespace faultline::wire {
namespace {

CompressionType any_compression(int first = 0) {
  return static_cast<CompressionType>(*rc::gen::resize(100, rc::gen::inRange(first, 5)));
}

/// A record that owns its parts. A part that starts with an odd byte stands for null.
struct OwnedRecord {
  std::int32_t time = *rc::gen::arbitrary<std::int32_t>();
  std::string key = *rc::gen::arbitrary<std::string>();
  std::string value = *rc::gen::arbitrary<std::string>();
  int header_count = *rc::gen::inRange(0, 4);

  static std::optional<ByteView> nullable(const std::string& part) {
    return !part.empty() && part[0] % 2 != 0 ? std::nullopt : std::optional(as_bytes(part));
  }
  WallTime timestamp() const { return WallTime(WallTime::duration(time)); }

  void add_to(BatchBuilder& builder) const {
    const std::vector<RecordHeader> headers(header_count, {key, nullable(value)});
    const NewRecord record{timestamp(), nullable(key), nullable(value), headers};
    const std::size_t predicted = builder.size_with(record);
    builder.add(record);
    RC_ASSERT(builder.size() == predicted);
  }

  bool matches(const Record& record) const {
    const auto same = [](std::optional<ByteView> read, const std::string& part) {
      return read ? nullable(part) && as_text(*read) == part : !nullable(part);
    };
    const auto headers = record.headers();
    return record.timestamp == timestamp() && same(record.key, key) && same(record.value, value) &&
           std::ssize(headers) == header_count &&
           (headers.empty() || (headers.back().key == key && same(headers.back().value, value)));
  }
};

RecordBatch batch_of(const std::vector<OwnedRecord>& records) {
  BatchBuilder builder(any_compression());
  for (const OwnedRecord& record : records) record.add_to(builder);
  return builder.build();
}

RecordBatch any_batch() { return batch_of(std::vector<OwnedRecord>(*rc::gen::inRange(1, 5))); }

Bytes packed(CompressionType type, std::string_view plain) {
  ByteWriter out;
  compress(type, as_bytes(plain), out);
  return out.finish();
}

RC_GTEST_PROP(RecordBatches, GiveBackTheirRecordsAfterStampingAndPlacing, ()) {
  const std::vector<OwnedRecord> records(*rc::gen::inRange(1, 20));
  const ProducerStamp producer{ProducerId(7), ProducerEpoch(2), 40};
  const RecordBatch sent = batch_of(records).stamped(producer);
  const RecordBatch stored =
      sent.placed(Offset(100), LeaderEpoch(3), TimestampType::create_time, sent.max_timestamp());
  RC_ASSERT(stored.well_formed() && stored.crc_matches() && stored.producer() == producer);

  RecordReader reader(stored);
  Offset expected(100);
  for (const OwnedRecord& written : records) {
    const auto record = reader.next();
    RC_ASSERT(record && written.matches(*record) && record->offset == expected);
    expected = expected.next();
  }
  RC_ASSERT(!reader.next() && reader.ok() && stored.end_offset() == expected);
}

RC_GTEST_PROP(RecordBatches, SplitAsTheyWereJoinedWhereverTheEndIsCut, ()) {
  const RecordBatch first = any_batch();
  const RecordBatch second = any_batch();
  const auto kept = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, second.size()));
  Payload joined(first.bytes());
  joined.append(second.bytes().slice(0, kept));

  BatchSplitter batches(joined);
  RC_ASSERT(batches.next().value().bytes().text() == first.bytes().text());
  RC_ASSERT(!batches.next());
  RC_ASSERT((batches.rest() == BatchSplitter::Rest::cut_off) == (kept > 0) && !batches.malformed());
}

RC_GTEST_PROP(RecordBatches, ShowDamageInTheirCrcAndStillReadWithinBounds, ()) {
  std::string bytes(any_batch().bytes().text());
  const auto position =
      *rc::gen::resize(100, rc::gen::inRange(batch_layout::LastOffsetDelta::end, bytes.size()));
  bytes[position] = static_cast<char>(bytes[position] ^ *rc::gen::nonZero<char>());
  const RecordBatch damaged(Bytes::copy_of(bytes));
  RC_ASSERT(!damaged.crc_matches());

  RecordReader reader(damaged);
  std::int32_t count = 0;
  while (reader.next()) ++count;
  RC_ASSERT(!reader.ok() || count == damaged.record_count());
}

RC_GTEST_PROP(Compression, InflatesUpToTheLimitAndNoFurther, (const std::string& piece)) {
  std::string plain = "x";
  for (int copies = *rc::gen::inRange(0, 3000); copies > 0; --copies) plain += piece;
  const CompressionType type = any_compression(1);
  const Bytes bytes = packed(type, plain);
  RC_ASSERT(decompress(type, bytes, plain.size()).value().text() == plain);
  RC_ASSERT(!decompress(type, bytes, plain.size() - 1));
  RC_ASSERT(!decompress(type, bytes.slice(0, bytes.size() - 1)));
}

TEST(Compression, ReadsRawSnappyAndDistrustsItsLength) {
  const auto inflate = [](std::string_view raw) {
    return decompress(CompressionType::snappy, Bytes::copy_of(raw));
  };
  EXPECT_EQ(inflate("\5\x10hello").value().text(), "hello");
  EXPECT_FALSE(inflate("\xff\xff\xff\x1f\x10hello"));
}

TEST(RecordBatches, HaveKafkasLayout) {
  EXPECT_EQ(crc32c(as_bytes("123456789")), 0xe3069283);
  BatchBuilder builder;
  builder.add({.timestamp = WallTime(5ms), .value = as_bytes("v")});
  const std::string_view before_crc("\0\0\0\0\0\0\0\0\0\0\0\x39\xff\xff\xff\xff\2", 17);
  const std::string_view after_crc(
      "\0\0"
      "\0\0\0\0"
      "\0\0\0\0\0\0\0\5\0\0\0\0\0\0\0\5"
      "\0\0\0\0\0\0\0\1\0\2\0\0\0\3"
      "\0\0\0\1"
      "\x0e\0\0\0\1\2v\0",
      48);
  const RecordBatch batch = builder.build({ProducerId(1), ProducerEpoch(2), 3});
  EXPECT_EQ(batch.bytes().text().substr(0, 17), before_crc);
  EXPECT_EQ(batch.bytes().text().substr(21), after_crc);
}

}  // namespace
}  // namespace faultline::wire
