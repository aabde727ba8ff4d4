/// The input is the records of a produce request or a fetch response.

#include "core/runtime/assert.hpp"
#include "core/wire/batch_builder.hpp"
#include "tests/fuzz/targets/target.hpp"

namespace faultline::fuzz {
namespace {

/// The records of `batch` written anew, or none if it is flawed or empty.
std::optional<wire::RecordBatch> rebuilt(const wire::RecordBatch& batch) {
  wire::BatchBuilder builder;
  wire::RecordReader records(batch);
  while (const auto record = records.next()) {
    const auto headers = record->headers();
    builder.add({.key = record->key, .value = record->value, .headers = headers});
  }
  if (!records.ok() || builder.empty()) return std::nullopt;
  return builder.build();
}

bool read_batches(const Bytes& input) {
  bool understood = false;
  wire::BatchSplitter batches(input);
  while (const auto batch = batches.next()) {
    const auto copy = rebuilt(*batch);
    if (!copy) continue;
    FAULTLINE_ASSERT(copy->record_count() == batch->record_count(), "records went missing");
    FAULTLINE_ASSERT(rebuilt(*copy).value().bytes() == copy->bytes(), "records changed");
    understood = true;
  }
  return understood;
}

std::vector<Bytes> batch_seeds() {
  using enum CompressionType;
  const std::string value(100, 'v');
  const std::array headers{wire::RecordHeader{"a", as_bytes("b")}, wire::RecordHeader{"null"}};
  std::vector<Bytes> seeds;
  for (const CompressionType codec : {none, gzip, snappy, lz4, zstd}) {
    wire::BatchBuilder builder(codec);
    builder.add({WallTime(1s), as_bytes("key"), as_bytes(value), headers});
    builder.add({WallTime(2s)});
    seeds.push_back(builder.build().bytes());
  }
  return seeds;
}

}  // namespace

Target record_batches() { return {"record-batches", read_batches, batch_seeds}; }

}  // namespace faultline::fuzz
