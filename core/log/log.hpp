#pragma once

#include <functional>
#include <optional>

#include "core/log/flusher.hpp"
#include "core/log/lookup.hpp"
#include "core/log/recent_appends.hpp"

namespace faultline::log {

class Cleaner;

/// Who made a batch that a leader appends.
enum class Origin : std::uint8_t {
  client,
  /// Its batches may name a producer and yet have no sequence numbers.
  coordinator,
};

/// Where a leader's log holds a batch.
struct Appended {
  Offset first;
  /// The offset after its last record.
  Offset end;
  /// wire::no_timestamp unless the topic uses LogAppendTime.
  WallTime log_append_time = wire::no_timestamp;
  /// An earlier attempt put it there, and nothing was written now.
  bool duplicate = false;
};

/// What a read_committed fetch gets.
struct CommittedRead {
  Payload records;
  /// Covers at least the offsets of `records`.
  std::vector<AbortedTransaction> aborted;
};

/// One replica's log. A LogStore makes and owns it.
///
/// Every disk error, of a call here or of work in the background, goes to the store's `on_error`.
/// A call that met one returns kafka_storage_error if it returns an error code at all. From then
/// on the log takes no appends and completes no flush.
///
/// It hands out no batch without checking it, but for those that it has just written. Damage that
/// it finds goes the way of a disk error, as damaged_data().
class Log {
 public:
  /// Where the store's checkpoints say that a log stood.
  struct Checkpointed {
    Offset recovery_point;
    Offset start;
    Offset high_watermark;
    Offset first_dirty;
  };

  /// Recovers the log from its directory. Without `checkpointed` it has none yet, and is empty.
  Log(Storage& storage, Checkpoints& checkpoints, Cleaner& cleaner, TopicPartition partition,
      std::optional<Checkpointed> checkpointed);

  const TopicPartition& partition() const { return partition_; }
  const TopicSettings& settings() const { return settings_; }
  /// Until the first call, the broker's topic defaults hold, and nothing is compacted.
  void configure(const TopicSettings& settings);

  Offset start_offset() const { return state_.start; }
  /// The offset that the next record gets.
  Offset end_offset() const { return state_.end(); }
  std::uint64_t size_in_bytes() const;
  const ProducerTable& producers() const { return state_.producers; }

  // Appending.

  /// False from a truncation or restart_at() that changed the log until that is durable, since a
  /// power loss could otherwise splice old batches with new. The log starts that flush itself:
  /// wait for it with flush() or on_flushed(). Meanwhile all appends give not_leader_or_follower.
  bool writable() const { return flusher_.settled(); }

  /// Validates the one batch that a produce request holds for a partition, as Kafka does, and
  /// stores a copy with its offsets and `epoch`.
  /// Whether the coordinator knows of a transaction is for the caller to check.
  Result<Appended, wire::ErrorCode> append_as_leader(Payload records, LeaderEpoch epoch,
                                                     Origin origin = Origin::client);
  /// Ends the producer's open transaction, if it has one, and raises its epoch to the marker's.
  /// Refuses with invalid_producer_epoch or transaction_coordinator_fenced.
  Result<Appended, wire::ErrorCode> append_marker(const wire::Marker& marker, LeaderEpoch epoch);
  /// Stores a leader's batches as they are, and ignores a cut-off last one. They may leave gaps.
  /// Stops at the first that is damaged (corrupt_message) or starts below end_offset()
  /// (offset_out_of_range). An empty log does take the batch that its start lies in.
  [[nodiscard]] wire::ErrorCode append_as_follower(Payload records);

  // Reading. A `from` outside [start_offset(), end_offset()] is offset_out_of_range. One read stays
  // within one segment, and ends before any damage. The first batch may start before `from`, and
  // the last may be cut off. In a compacted log batches may be empty or missing, and a read passes
  // over the missing ones: it gives nothing only if there is nothing up to its limit.

  /// For a fetch response: File::share's ranges. For recent appends it reads no file.
  Result<Payload, wire::ErrorCode> share(const Range& range);
  /// The same bytes, to look at.
  Result<Bytes, wire::ErrorCode> read(const Range& range);
  /// False if share() or read() would wait for the device.
  bool cached(const Range& range) const;
  Handle prefetch(const Range& range, Callback<> done);
  /// The size of the batches that hold [from, limit), over all segments; 0 if `from` is out of
  /// range. Reads no file, and so is exact only near the tail: further back it may be one index
  /// interval off, but is never 0 where there are records.
  std::uint64_t bytes_between(Offset from, Offset limit) const;

  /// The first record at or after `time`.
  Result<TimedOffset, wire::ErrorCode> offset_for_time(WallTime time);
  /// The first record with the largest timestamp.
  Result<TimedOffset, wire::ErrorCode> offset_of_max_timestamp();

  // Transactions.

  /// Where the oldest transaction starts that has no marker below `high_watermark`, or else that.
  /// Never below start_offset().
  Offset last_stable_offset(Offset high_watermark) const {
    return std::max(start_offset(), state_.producers.first_unstable(high_watermark));
  }
  /// The aborted transactions that overlap [from, to), by first offset. Reads no file.
  std::vector<AbortedTransaction> aborted_between(Offset from, Offset to) const {
    return state_.aborted.between(from, to);
  }
  /// As share(), with the aborted transactions among what it gives. Keep the range's limit at or
  /// below the last stable offset.
  Result<CommittedRead, wire::ErrorCode> share_committed(const Range& range);

  // Leader epochs.

  /// This replica leads from end_offset() on. An epoch without records may be forgotten in a crash.
  void begin_epoch(LeaderEpoch epoch);
  /// Counts an epoch that has no records yet. Invalid if there is none.
  LeaderEpoch latest_epoch() const { return state_.epochs.latest(); }
  /// Invalid below the first known epoch. epoch_at(end_offset() - 1) is the last batch's.
  LeaderEpoch epoch_at(Offset offset) const { return state_.epochs.epoch_at(offset); }
  /// The largest known epoch up to `epoch`, and where the next one starts (KIP-279); for the latest
  /// epoch, that is end_offset(). Below all known epochs: `epoch` itself, and where the first
  /// starts. Above all, or for an invalid one: both invalid.
  EpochEnd end_of_epoch(LeaderEpoch epoch) const {
    return state_.epochs.end_of(epoch, end_offset());
  }

  // Shrinking.

  /// Drops the batch that holds `offset` and all later ones, and the epochs that start there or
  /// later, even if no record goes. Below start_offset() it is restart_at(offset). See writable().
  void truncate_to(Offset offset);
  /// Drops everything, and makes `offset` both start and end. See writable().
  void restart_at(Offset offset);
  /// Never lowers the start, nor takes it past the end. Keep `offset` at or below the high
  /// watermark. The segments go with the next enforce_retention().
  void raise_start(Offset offset);
  /// `done` runs once no crash can lower the start again. Otherwise that takes until the next
  /// checkpoint.
  Handle save_start(Callback<> done) { return checkpoints_.log_starts.save(std::move(done)); }
  /// Deletes the oldest segments that are too old, too many bytes or below the start, if they lie
  /// wholly below `high_watermark`, and forgets idle producers. Call it every
  /// log.retention.check.interval.ms, and only after configure().
  void enforce_retention(Offset high_watermark);

  // Durability.

  /// All below it survives a power loss.
  Offset flushed_offset() const { return flusher_.flushed(); }
  /// How far this replica may vouch for its records: flushed_offset() with flush.messages=1, and
  /// end_offset() otherwise.
  Offset durable_end() const {
    return settings_.flush_messages == 1 ? flushed_offset() : end_offset();
  }
  bool awaits_flush() const { return durable_end() < end_offset(); }
  /// `done` runs once all that was appended or truncated so far is durable. Calls made during one
  /// sync share the next. The log flushes by itself for flush.messages, flush.ms and rolls.
  Handle flush(Callback<> done);
  /// `listener` runs after each flush, whoever started it, and never inside a call to the log.
  void on_flushed(std::function<void()> listener) { flusher_.on_flushed(std::move(listener)); }

  /// For the store's next checkpoint, and for compaction. Costs no I/O, so call it on every move.
  void remember_high_watermark(Offset high_watermark);
  /// The last one remembered, or after a restart checkpointed, within the log's start and end.
  Offset remembered_high_watermark() const { return high_watermark_; }

 private:
  friend class Cleaner;
  friend class CleaningPass;
  friend class LogStore;

  void recover_from(const Checkpointed& checkpointed);
  wire::ErrorCode refusal() const;
  Result<Appended, wire::ErrorCode> append(const wire::RecordBatch& batch, LeaderEpoch epoch,
                                           WallTime max_timestamp);
  wire::ErrorCode copy(const wire::RecordBatch& batch);
  wire::ErrorCode restart_with(const wire::RecordBatch& batch);
  bool fill_gap(Offset end, LeaderEpoch epoch);
  void report_append(const wire::RecordBatch& batch, bool as_leader);
  bool write(const wire::RecordBatch& batch);
  bool make_room_for(const wire::BatchHeader& batch, WallTime now);
  bool roll();
  bool roll_and_flush();
  void alert_cleaner();
  void flush_if_due();
  void report_truncation(Offset new_end);
  void drop_snapshots_above(Offset offset);
  void drop_segments_from(Offset base, std::vector<Segment>& segments);
  void expire_segments(std::size_t count);
  void move_start(Offset start);
  void settle(Offset durable, bool checkpoints_fall);

  bool holds(Offset offset) const { return offset >= start_offset() && offset <= end_offset(); }
  /// Null if the range has no records.
  const Segment* segment_of(const Range& range) const;
  /// Narrows `range` to offsets that still cover what it gives.
  Result<Payload, wire::ErrorCode> share_and_narrow(Range& range);
  template <class Content, class Fetch>
  Result<Content, wire::ErrorCode> fetch(Range& range, Fetch fetch_extent);
  /// For an error in the segment that holds `from`, or in a later one.
  void fail_to_read(std::error_code error, Offset from);
  wire::ErrorCode read_failure(std::error_code error, Offset from);

  Storage& storage_;
  Checkpoints& checkpoints_;
  Cleaner& cleaner_;
  TopicPartition partition_;
  TopicSettings settings_;
  LogDirectory directory_;
  LogState state_;
  Flusher flusher_;
  Timer flush_timer_;
  /// Pending until the name of the first segment is durable.
  Handle first_name_sync_;
  Offset high_watermark_{0};
  RecentAppends recent_;
  /// The epoch that the journal is known to give for the next batch.
  LeaderEpoch journaled_;
  /// Whether the cleaner wants to hear of the next change.
  bool alerts_cleaner_ = false;
};

}  // namespace faultline::log
