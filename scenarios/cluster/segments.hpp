#pragma once

#include "core/wire/record_batch.hpp"

namespace faultline::scenario {

/// Whether the next segment of a log that reaches `covered` belongs to it. If so, moves `covered`
/// on. Compaction gives a merged segment its name a moment before it removes those that it covers.
inline bool extends_log(Payload segment, Offset& covered) {
  wire::BatchSplitter batches(std::move(segment));
  auto batch = batches.next();
  if (batch && batch->base_offset() < covered) return false;
  for (; batch; batch = batches.next()) covered = batch->end_offset();
  return true;
}

}  // namespace faultline::scenario
