#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/log/aborted_index.hpp"
#include "core/wire/error_code.hpp"
#include "core/wire/marker.hpp"

namespace faultline::log {

/// The last batches of each idempotent producer in one log, and the transactions that are not over.
class ProducerTable {
 public:
  /// As many as a producer may have in flight.
  static constexpr std::size_t batches_kept = 5;

  struct Batch {
    std::int32_t first_sequence;
    std::int32_t last_sequence;
    Offset first;
    Offset last;
    WallTime timestamp;
  };

  struct Producer {
    ProducerEpoch epoch;
    /// Of that epoch, oldest first. Markers and a coordinator's batches are not among them.
    std::vector<Batch> batches;
    /// Of its last batch of any kind.
    WallTime last_timestamp = wire::no_timestamp;
    /// The first offset of its open transaction. Invalid if it has none.
    Offset transaction_start;
    /// The offset of its last marker, and who wrote that. Invalid and -1 if it has none.
    Offset last_marker;
    std::int32_t coordinator_epoch = -1;

    std::int32_t last_sequence() const {
      return batches.empty() ? -1 : batches.back().last_sequence;
    }
  };

  const std::map<ProducerId, Producer>& all() const { return producers_; }
  /// Null if it is unknown.
  const Producer* find(ProducerId id) const;
  /// If so, the log has saved an AbortedIndex before any snapshot of this table.
  bool knows_a_marker() const;

  /// The stored batch that `batch` is a retry of, or null.
  const Batch* original_of(const wire::BatchHeader& batch) const;
  /// Whether `batch`, which is no retry, may come next. A producer that the table does not know may
  /// start at any sequence, since retention may have taken its records (KIP-360).
  wire::ErrorCode check(const wire::BatchHeader& batch) const;
  wire::ErrorCode check(const wire::Marker& marker) const;
  /// Takes note of a batch that is in the log, and gives the transaction that it aborts.
  std::optional<AbortedTransaction> add(const wire::RecordBatch& batch);
  /// Forgets the producers whose last batch is not newer than `time`, unless in a transaction.
  void expire(WallTime time);

  /// Where the oldest transaction starts that has no marker below `high_watermark`, or else that.
  Offset first_unstable(Offset high_watermark) const;
  /// Forgets the transactions that ended below `high_watermark`.
  void note_replicated(Offset high_watermark);

  /// A .snapshot file.
  Bytes encode() const;
  static std::optional<ProducerTable> decode(const Bytes& snapshot);

 private:
  struct Ended {
    ProducerId producer;
    Offset first;
    Offset marker;
  };

  Producer& enter(ProducerId id, ProducerEpoch epoch, WallTime timestamp);
  void open_transaction(Producer& producer, Offset first);
  std::optional<AbortedTransaction> end_transaction(Producer& producer,
                                                    const wire::RecordBatch& marker);

  std::map<ProducerId, Producer> producers_;
  /// The first offsets of the open transactions, in order.
  std::vector<Offset> open_;
  /// Those whose markers may not be replicated yet. One that lies inside a later one is left out,
  /// so both their first offsets and their markers rise.
  std::vector<Ended> ended_;
};

}  // namespace faultline::log
