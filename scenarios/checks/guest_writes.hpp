#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <tuple>

#include "core/wire/record_batch.hpp"
#include "scenarios/checks/recorder.hpp"

namespace faultline::scenario {

/// Turns the batches that guests send into records of the ledger, so that the checks on the
/// workload's records judge them too.
///
/// A batch with a producer id that comes again is a retry of the same records. Any other is new
/// records: nothing on the wire tells its retry from an application that says the same twice.
class GuestWrites {
 public:
  struct Sender {
    std::string client;
    GuestLine line;
    Acks acks = Acks::all;
    WallTime at;
  };

  /// What an acknowledgement of one batch needs.
  struct Attempt {
    PartitionIndex partition = 0;
    std::uint64_t fingerprint = 0;
    GuestBatch batch;
  };

  GuestWrites(Evidence& evidence, Recorder& recorder, Findings& findings)
      : evidence_(evidence), recorder_(recorder), findings_(findings) {}

  /// None for a batch that no broker would take, or whose partition does not exist yet.
  std::optional<Attempt> sent(const Sender& sender, const TopicPartition& partition,
                              const wire::RecordBatch& batch);
  void appended(const event::Appended& appended);
  /// Under acks=0 there is no `base`.
  void acknowledged(const Attempt& attempt, Offset base);
  /// With an error that clients do not retry.
  void refused(const Attempt& attempt);

  /// The value in the `id_header` of a record that is an `original`.
  std::string name_of(RecordId original) const;

 private:
  /// Client id, topic and acks; whether it is idempotent, transactional, and open to being
  /// forgotten.
  using Habits = std::tuple<std::string, TopicIndex, Acks, bool, bool, bool>;

  /// The batches of one producer id and epoch to one partition.
  struct Stream {
    /// How many records each has, by its first.
    std::map<RecordId, std::int32_t> unanswered;
    bool acknowledged = false;
  };

  Stream& stream_of(const Attempt& attempt);
  Attempt await_answer(const Attempt& attempt);
  void overtake_earlier_batches(const Attempt& attempt);
  std::optional<GuestBatch> enter(const Sender& sender, PartitionIndex partition,
                                  const wire::RecordBatch& batch);
  ProducerLife life_of(const Sender& sender, TopicIndex topic, const wire::BatchHeader& batch);
  KeyNumber number_of(std::optional<ByteView> key);
  RecordId original_of(RecordId id, TopicIndex topic, const wire::Record& record);
  std::optional<GuestBatch> take_awaited(std::uint64_t fingerprint, bool idempotent);
  void report_reused_sequence(const Attempt& attempt, Offset base);

  Evidence& evidence_;
  Recorder& recorder_;
  Findings& findings_;
  std::map<Habits, ProducerSpec> specs_;
  std::map<std::tuple<Habits, ProducerId, ProducerEpoch>, ProducerLife> lives_;
  std::map<std::pair<ProducerLife, PartitionIndex>, Stream> streams_;
  /// By fingerprint, the oldest first. A batch without a producer id leaves once it is appended.
  std::multimap<std::uint64_t, GuestBatch> awaited_;
  /// By fingerprint: those that were sent before their partition was created.
  std::map<std::uint64_t, Sender> early_;
  /// By the key's hash. Only ever looked up.
  boost::unordered_flat_map<std::uint64_t, KeyNumber> keys_;
  std::map<std::pair<TopicIndex, std::string>, RecordId> originals_;
};

}  // namespace faultline::scenario
