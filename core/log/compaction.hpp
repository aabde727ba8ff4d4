#pragma once

#include <map>
#include <set>

#include "core/log/key_map.hpp"
#include "core/log/log_state.hpp"
#include "core/runtime/runtime.hpp"
#include "core/wire/record_reader.hpp"

namespace faultline::log {

/// Decides what one pass keeps. It is shown the log's batches from the first on, twice: by survey()
/// until it is full() or they run out, and then the same ones by sift(). All are below the last
/// stable offset. A batch with a sound CRC and records that make no sense stays as it is.
///
/// A marker is *spent* once its transaction has no batch left and its delete horizon has passed.
/// The last of each run of a producer's spent markers stays as an empty batch, so that a follower
/// that missed them all still learns that its transaction is over.
class Compaction {
 public:
  /// `state` is the log's own, and may grow meanwhile. The batches end at `limit` or before.
  Compaction(Runtime& runtime, const LogState& state, Offset limit, std::size_t map_bytes,
             Duration tombstone_retention, Duration marker_retention);

  void survey(const wire::RecordBatch& batch);
  bool full() const { return keys_.full(); }
  /// Where the survey has got to.
  Offset end() const { return end_; }

  /// What takes the batch's place: itself, a part of it, or nothing.
  std::optional<wire::RecordBatch> sift(const wire::RecordBatch& batch);
  /// The markers that sift() has found spent since the last call, in order.
  std::vector<Offset> take_spent_markers() { return std::exchange(spent_markers_, {}); }
  /// When a later pass can drop all the tombstones and markers that are only waiting.
  std::optional<WallTime> horizon() const { return horizon_; }

  /// Roughly, with compressed records counted at their full size.
  std::uint64_t bytes_handled() const { return bytes_handled_; }

 private:
  struct Transaction {
    bool aborted = false;
    bool keeps_a_batch = false;
  };
  using Transactions = std::map<ProducerId, Transaction>;

  Transaction* transaction_of(const wire::RecordBatch& batch, Transactions& open) const;
  bool past_horizon(const wire::BatchHeader& batch) const;
  bool is_spent(const wire::BatchHeader& marker, const Transactions& open) const;
  void survey_marker(const wire::BatchHeader& marker);
  wire::RecordBatch sift_marker(const wire::RecordBatch& marker);
  template <class Keep>
  wire::RecordBatch filter(const wire::RecordBatch& batch, Keep keep);
  template <class Visit>
  void read(wire::RecordReader& records, Visit visit);
  bool has_other_use(const wire::BatchHeader& batch) const;

  Runtime& runtime_;
  const LogState& state_;
  Duration tombstone_retention_;
  Duration marker_retention_;
  /// The time that horizons are held against, so that survey() and sift() agree.
  WallTime began_;
  KeyMap keys_;
  Offset end_;

  Transactions surveyed_;
  /// Of each producer whose latest batch is a spent marker.
  std::map<ProducerId, Offset> latest_spent_;
  /// The spent markers that stay.
  std::set<Offset> run_ends_;

  Transactions sifted_;
  std::optional<LeaderEpoch> previous_epoch_;
  std::vector<Offset> spent_markers_;
  std::optional<WallTime> horizon_;
  std::uint64_t bytes_handled_ = 0;
};

}  // namespace faultline::log
