#pragma once

#include <vector>

#include "core/log/leader_epochs.hpp"
#include "core/log/producer_table.hpp"
#include "core/log/segment.hpp"

namespace faultline::log {

/// What a log knows of its files.
struct LogState {
  /// In order, with no gap. None until the first record.
  std::vector<Segment> segments;
  /// Below the start and waiting to be deleted, in order.
  std::vector<Segment> expired;
  /// The bases of segments that a compacted one has replaced, and whose files are still there.
  std::vector<Offset> superseded;
  /// The offsets of the producer snapshots, in order. One is written only after all below it is
  /// durable (batches, indexes, epochs and aborts), and is deleted before any of that is replaced.
  std::vector<Offset> snapshots;
  Offset start{0};
  LeaderEpochs epochs;
  ProducerTable producers;
  AbortedIndex aborted;
  /// Below it, compaction has left one record for each key.
  Offset first_dirty{0};

  Offset end() const { return segments.empty() ? start : segments.back().end(); }
  Offset first_base() const { return segments.empty() ? start : segments.front().base(); }
  /// Recovery need not read what lies below it.
  Offset recovery_point() const { return snapshots.empty() ? Offset(0) : snapshots.back(); }

  /// Takes note of the batch that follows those it knows.
  void track(const wire::RecordBatch& batch) {
    epochs.assign(batch.leader_epoch(), batch.base_offset());
    if (const auto transaction = producers.add(batch)) aborted.add(*transaction);
  }
};

}  // namespace faultline::log
