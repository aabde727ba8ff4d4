#pragma once

#include "core/wire/record_batch.hpp"

namespace faultline::client {

/// Numbers one partition's batches for an idempotent producer. A broker keeps a producer's epoch by
/// partition, so each partition can start over in a new epoch without disturbing the others.
class Sequencer {
 public:
  /// Whether stamp() needs another id than `latest`: there is none yet, or its epochs are used up.
  bool needs_new_id(ProducerId latest) const { return !next_.id.valid() && latest == used_up_; }

  /// For the next `records` records. `latest` is the producer's id, which a partition adopts only
  /// when it has none.
  wire::ProducerStamp stamp(ProducerId latest, std::int32_t records);

  /// Whether the leader has taken a batch of this epoch. Until then it may know nothing of the
  /// producer, and would accept a second batch ahead of the first.
  bool established() const { return established_; }
  void acknowledged() { established_ = true; }

  /// Starts again from sequence 0. The first batch to arrive fences all that came before it.
  void bump_epoch();
  /// For a transactional producer, whose epochs its coordinator gives. Returns whether this one is
  /// new, and so starts from sequence 0.
  bool adopt(ProducerId id, ProducerEpoch epoch);

 private:
  wire::ProducerStamp next_;
  ProducerId used_up_;
  bool established_ = false;
};

}  // namespace faultline::client
