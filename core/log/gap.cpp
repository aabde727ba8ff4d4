#include "core/log/gap.hpp"

#include <algorithm>

namespace faultline::log {
namespace {

/// Nothing reads the base timestamp of an empty batch, and any other has -1 there.
constexpr WallTime gap_mark(WallTime::duration(-2));

}  // namespace

wire::RecordBatch gap_batch(Offset first, Offset end, LeaderEpoch epoch) {
  using namespace wire::batch_layout;
  ByteWriter batch(wire::batch_header_size);
  std::uint8_t* const header = batch.grow(wire::batch_header_size);
  std::fill_n(header, wire::batch_header_size, 0);
  BaseOffset::store(header, first.value);
  Length::store(header, wire::batch_header_size - Length::end);
  PartitionLeaderEpoch::store(header, epoch.value);
  Magic::store(header, magic);
  LastOffsetDelta::store(header, static_cast<std::int32_t>(end - first - 1));
  BaseTimestamp::store(header, gap_mark.time_since_epoch().count());
  MaxTimestamp::store(header, wire::no_timestamp.time_since_epoch().count());
  return wire::seal_batch(std::move(batch), {});
}

bool is_gap(const wire::BatchHeader& batch) {
  return batch.record_count() == 0 && batch.base_timestamp() == gap_mark;
}

Bytes without_gaps(const Bytes& batches, bool keep_leading) {
  ByteWriter kept(batches.size());
  wire::BatchSplitter splitter(batches);
  while (const auto batch = splitter.next()) {
    if (std::exchange(keep_leading, false) || !is_gap(*batch)) kept.append(batch->bytes().view());
  }
  return kept.finish();
}

}  // namespace faultline::log
