#pragma once

#include <deque>

#include "core/client/metadata.hpp"
#include "core/client/producer/batch_content.hpp"
#include "core/client/producer/sequencer.hpp"
#include "core/runtime/defect.hpp"
#include "core/settings/producer_settings.hpp"

namespace faultline::client {

/// Names one sending of one batch, within its partition.
using AttemptId = std::uint64_t;

struct ProducerBatch {
  BatchContent content;
  Instant created;
  /// Its share of buffer.memory.
  std::size_t reserved = 0;

  /// None without idempotence, and until its first attempt in an epoch.
  std::optional<wire::ProducerStamp> stamp;
  /// Set while it is in flight.
  std::optional<AttemptId> attempt;
  std::int32_t failures = 0;
  /// It may be in the log, now or later, under `stamp`.
  bool in_doubt = false;
  /// Set once an attempt has failed. A leader in a later epoch ends the wait.
  std::optional<Instant> retry_at;
  LeaderEpoch tried_in;
};

struct FinishedBatch {
  const TopicPartition* partition;
  std::vector<RecordToken> records;
  wire::ErrorCode error;
  Offset base_offset;
  std::size_t reserved;
};

/// One partition's batches, oldest first, from their first record to their outcome: what may be
/// sent when, and what an answer means. It does no I/O.
///
/// With idempotence, a record is in the log at most once and in order, whatever becomes of it:
///  - Batches overlap only on one connection and while nothing goes wrong. Retries go one at a
///    time, so none is overtaken, or pushed out of the five that a broker remembers.
///  - A batch that fails for good may leave a gap in the sequence. Those behind it keep their
///    stamps until they succeed or the leader confirms the gap, and then a new epoch starts.
///  - A batch in doubt never gets a new stamp, which the leader could not match with a first copy.
///    It fails instead.
///  - In a transaction the epoch is not the queue's to change. A gap stays until the abort.
class PartitionQueue {
 public:
  /// `topic`, `settings` and `finished` have to outlive it. Outcomes are added to `finished`.
  PartitionQueue(TopicPartition name, const TopicView& topic, const ProducerSettings& settings,
                 std::vector<FinishedBatch>& finished, Defect defect)
      : name_(std::move(name)),
        topic_(topic),
        settings_(settings),
        finished_(finished),
        defect_(defect) {}

  const TopicPartition& name() const { return name_; }
  Leader leader() const;
  /// The batches from the first that is not in flight.
  std::size_t backlog() const;
  /// When the oldest batch was made, if there is one.
  std::optional<Instant> oldest() const;

  /// The batch that has room for `record`, or null.
  ProducerBatch* batch_for(const wire::NewRecord& record);
  ProducerBatch& add(ProducerBatch batch) { return batches_.emplace_back(std::move(batch)); }

  /// When the next batch is due. None if there is none, or it has to wait for an answer. Without
  /// `linger` it does not wait to fill up.
  std::optional<Instant> due_at(bool linger) const;
  bool needs_new_id(ProducerId latest) const;
  /// These two are for when there is a due_at().
  std::size_t next_size() const { return batches_[next_index()].content.size(); }
  /// Stamps the next batch and counts it as in flight to the leader.
  ProducerBatch& take(ProducerId latest);

  /// Every attempt gets one answer, even if its batch has expired meanwhile.
  void answered(AttemptId attempt, wire::ErrorCode error, Offset base_offset, Instant now,
                Random& random);
  /// Fails the batches that were made by `cutoff`, in flight or not.
  void give_up(Instant cutoff, wire::ErrorCode error);

  /// A transactional producer sends nothing until the coordinator has added the partition.
  enum class Enlistment { none, wanted, done };
  Enlistment enlistment() const { return enlistment_; }
  void await_enlistment() { enlistment_ = Enlistment::wanted; }
  void enlist(ProducerId id, ProducerEpoch epoch);
  /// Returns whether a batch has failed with a stamp, so that this epoch is of no more use.
  bool leave_transaction();

  /// For the sender: whether it has this queue on a list.
  bool listed = false;

 private:
  using Position = std::deque<ProducerBatch>::iterator;

  /// Whether the stamps given out in this epoch can still all reach the log.
  enum class Gap { none, possible, certain };

  bool transactional() const { return !settings_.transactional_id.empty(); }
  std::size_t next_index() const;
  bool may_overlap(const ProducerBatch& next) const;

  void succeed(const Position& batch, Offset base_offset);
  void refused(const Position& batch, wire::ErrorCode error, Instant now, Random& random);
  void split(const Position& batch, Instant now);
  Position finish(const Position& batch, wire::ErrorCode error, Offset base_offset = {});
  void close_gap();

  TopicPartition name_;
  const TopicView& topic_;
  const ProducerSettings& settings_;
  std::vector<FinishedBatch>& finished_;
  Defect defect_;

  std::deque<ProducerBatch> batches_;
  AttemptId attempts_ = 0;
  std::size_t unanswered_ = 0;

  Sequencer sequencer_;
  Gap gap_ = Gap::none;
  Enlistment enlistment_ = Enlistment::none;
  /// The broker to which fresh batches may follow those in flight, if any.
  BrokerId pipelining_to_;
};

}  // namespace faultline::client
