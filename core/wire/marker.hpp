#pragma once

#include "core/wire/record_batch.hpp"

namespace faultline::wire {

/// Ends a producer's transaction in one partition. It is the one record of a control batch.
struct Marker {
  ProducerId producer;
  ProducerEpoch epoch;
  bool committed = false;
  /// The leader epoch of the coordinator's partition of __transaction_state.
  std::int32_t coordinator_epoch = -1;

  friend bool operator==(const Marker&, const Marker&) = default;
};

/// With offset 0 and no leader epoch.
RecordBatch marker_batch(const Marker& marker, WallTime timestamp);

/// None for a batch of data, for a control batch of another kind, and for one that compaction has
/// emptied.
std::optional<Marker> parse_marker(const RecordBatch& batch);

}  // namespace faultline::wire
