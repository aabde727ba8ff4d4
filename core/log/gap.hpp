#pragma once

#include "core/wire/record_batch.hpp"

/// Where compaction has taken whole batches, a segment holds a gap: one batch without records that
/// spans their offsets. So each batch still starts where the last one ended, which is all that
/// guards its base offset, and all that tells a lost tail from a whole segment. To Kafka's tools it
/// is an empty batch like any other.
namespace faultline::log {

/// The most offsets that one gap can span. A segment spans no more.
inline constexpr std::int64_t longest_gap = std::int64_t{INT32_MAX} + 1;

wire::RecordBatch gap_batch(Offset first, Offset end, LeaderEpoch epoch);
bool is_gap(const wire::BatchHeader& batch);

/// A copy of whole, sound `batches` without the gaps among them, but for a leading one if asked.
Bytes without_gaps(const Bytes& batches, bool keep_leading);

}  // namespace faultline::log
