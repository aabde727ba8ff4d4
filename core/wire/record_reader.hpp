#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/wire/record_batch.hpp"

namespace faultline {
class Runtime;
}

namespace faultline::wire {

struct RecordHeader {
  std::string_view key;
  std::optional<ByteView> value;
};

/// Its views last as long as the reader that gave it. RecordReader::share makes one last longer.
struct Record {
  Offset offset;
  WallTime timestamp;
  std::optional<ByteView> key;
  std::optional<ByteView> value;
  ByteView encoded_headers;

  std::vector<RecordHeader> headers() const;
};

/// Goes through the records of an untrusted batch. It allocates only to decompress.
///
///     RecordReader records(batch);
///     while (const auto record = records.next()) consume(*record);
///     if (!records.ok()) ...
class RecordReader {
 public:
  explicit RecordReader(const RecordBatch& batch);

  std::optional<Record> next();
  /// False once it has met a flaw: bad compression, a bad record, or a count that is wrong.
  bool ok() const { return ok_; }

  /// A key or value of one of its records, without a copy.
  Bytes share(ByteView part) const {
    return body_.slice(static_cast<std::size_t>(part.data() - body_.data()), part.size());
  }

  /// Declares the work of having checked the batch's CRC and read it this far.
  void charge(Runtime& runtime) const;

 private:
  RecordBatch batch_;
  Bytes body_;
  ByteView rest_;
  std::int32_t records_read_ = 0;
  bool ok_ = true;
};

}  // namespace faultline::wire
