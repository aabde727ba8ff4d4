#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/runtime/ids.hpp"
#include "core/runtime/time.hpp"
#include "scenarios/workload/record_content.hpp"

namespace faultline::scenario {

/// One life of one client: from the start of its process to the end.
using ProducerLife = Id<struct ProducerLifeTag, std::int32_t>;
using ConsumerLife = Id<struct ConsumerLifeTag, std::int32_t>;

using CommitId = Id<struct CommitIdTag, std::int64_t>;

/// Why a consumer reads a partition from where it does.
enum class PositionSource {
  committed,     ///< the group's committed offset, as the coordinator gave it
  no_commit,     ///< the coordinator had none, so auto.offset.reset chose
  out_of_range,  ///< the leader refused the position, so auto.offset.reset chose
  truncation,    ///< the leader's epochs showed that the log ends before the position
  rewind,        ///< a pipeline goes back to what it could not write
};

/// What the workload's clients report, as it happens. The history stamps each call with the
/// harness's time, since a client's own clock drifts, and it outlives every client.
class History {
 public:
  virtual ~History() = default;

  /// `producer` is a name under the scenario's `producers` or `pipelines`, and `name` is like
  /// "app-1.1": the first life of its first instance.
  virtual ProducerLife producer_started(const std::string& producer, std::string name) = 0;

  /// The application is about to hand over a record, `late` after it was due. Latency counts from
  /// when it was due. Returns the id to build the record from.
  virtual RecordId sent(ProducerLife producer, KeyNumber key, Duration late) = 0;

  /// The same, for the record that a pipeline makes of the one that it read at `offset`.
  virtual RecordId forwarded(ProducerLife producer, const TopicPartition& partition, Offset offset,
                             RecordId input, KeyNumber key) = 0;

  /// At most one of these two follows a send. Under acks=0 there is no `offset`, and `partition`
  /// is -1 for a record that failed before it had one.
  virtual void acknowledged(RecordId record, std::int32_t partition, Offset offset) = 0;
  virtual void failed(RecordId record, std::int32_t partition, std::string_view error) = 0;

  /// A transactional producer has fenced its predecessors.
  virtual void initialized(ProducerLife producer) = 0;
  /// What the producer sends from now on belongs to a new transaction.
  virtual void transaction_began(ProducerLife producer) = 0;
  /// An attempt at a commit, which the end of the transaction acknowledges or voids.
  virtual void offset_sent(ProducerLife producer, ConsumerLife consumer,
                           const TopicPartition& partition, Offset offset) = 0;
  /// Until this call the transaction cannot commit. After it, it is in doubt until it has ended.
  virtual void commit_asked(ProducerLife producer) = 0;
  virtual void transaction_ended(ProducerLife producer, bool committed) = 0;

  /// The life is over, cleanly or not, and its open sends stay in doubt. Safe in a destructor.
  virtual void producer_ended(ProducerLife producer) = 0;

  /// `group` is a name under the scenario's `groups` or `pipelines`, and `name` is like
  /// "billing-2.1".
  virtual ConsumerLife consumer_started(const std::string& group, std::string name) = 0;

  /// A rebalance has ended for this member. `partitions` is all that it now owns, not the change.
  virtual void assigned(ConsumerLife consumer, Generation generation,
                        std::span<const TopicPartition> partitions) = 0;

  /// The member has given these up, or found that it has lost them.
  virtual void released(ConsumerLife consumer, std::span<const TopicPartition> partitions) = 0;

  /// The consumer will read from `offset`. Comes before the first poll of a newly assigned
  /// partition, and whenever the position moves other than by reading.
  virtual void positioned(ConsumerLife consumer, const TopicPartition& partition, Offset offset,
                          PositionSource source) = 0;

  /// A poll gave the application this record. Comes before any commit that covers the record.
  virtual void polled(ConsumerLife consumer, const TopicPartition& partition, Offset offset,
                      const RecordContent& record) = 0;

  /// The position has moved over offsets that hold nothing for this consumer.
  virtual void passed(ConsumerLife consumer, const TopicPartition& partition, Offset position) = 0;

  /// An OffsetCommit request is about to leave: one call a partition, for automatic commits too.
  /// A retry is a new attempt, since the first can still land. `offset` is the next to read.
  virtual CommitId commit_attempted(ConsumerLife consumer, const TopicPartition& partition,
                                    Offset offset) = 0;
  /// An attempt that is never acknowledged stays in doubt.
  virtual void commit_acknowledged(CommitId commit) = 0;

  /// The life is over, cleanly or not. Safe in a destructor.
  virtual void consumer_ended(ConsumerLife consumer) = 0;
};

}  // namespace faultline::scenario
