#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/wire/error_code.hpp"
#include "core/wire/record_batch.hpp"

namespace faultline::log {

/// The last batches of each idempotent producer in one log.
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
    /// Of that epoch, oldest first, and never empty.
    std::vector<Batch> batches;
  };

  const std::map<ProducerId, Producer>& all() const { return producers_; }

  /// The stored batch that `batch` is a retry of, or null.
  const Batch* original_of(const wire::BatchHeader& batch) const;
  /// Whether `batch`, which is no retry, may come next. A producer that the table does not know may
  /// start at any sequence, since retention may have taken its records (KIP-360).
  wire::ErrorCode check(const wire::BatchHeader& batch) const;
  /// Takes note of a batch that is in the log.
  void add(const wire::BatchHeader& batch);
  /// Forgets the producers whose last batch is not newer than `time`.
  void expire(WallTime time);

  /// A .snapshot file.
  Bytes encode() const;
  static std::optional<ProducerTable> decode(const Bytes& snapshot);

 private:
  void add(ProducerId id, ProducerEpoch epoch, const Batch& batch);

  std::map<ProducerId, Producer> producers_;
};

}  // namespace faultline::log
