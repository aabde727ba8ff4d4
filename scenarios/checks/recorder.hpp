#pragma once

#include <memory>
#include <vector>

#include "scenarios/checks/check.hpp"
#include "scenarios/checks/evidence.hpp"
#include "scenarios/checks/history_sink.hpp"
#include "scenarios/checks/meter.hpp"

namespace faultline::scenario {

using Checks = std::vector<std::unique_ptr<Check>>;

/// Enters what clients report, and the final log, in the ledger, and then tells the meter, the
/// checks and the sink.
class Recorder final : public History {
 public:
  Recorder(Evidence& evidence, Meter& meter, const Checks& checks, Findings& findings,
           HistorySink* sink)
      : evidence_(evidence),
        ledger_(evidence.ledger),
        meter_(meter),
        checks_(checks),
        findings_(findings),
        sink_(sink) {}

  ProducerLife producer_started(const std::string& producer, std::string name) override;
  RecordId sent(ProducerLife producer, KeyNumber key, Duration late) override;
  RecordId forwarded(ProducerLife producer, const TopicPartition& partition, Offset offset,
                     RecordId input, KeyNumber key) override;
  void acknowledged(RecordId record, std::int32_t partition, Offset offset) override;
  void failed(RecordId record, std::int32_t partition, std::string_view error) override;
  void producer_ended(ProducerLife producer) override;

  void initialized(ProducerLife producer) override;
  void transaction_began(ProducerLife producer) override;
  void offset_sent(ProducerLife producer, ConsumerLife consumer, const TopicPartition& partition,
                   Offset offset) override;
  void commit_asked(ProducerLife producer) override;
  void transaction_ended(ProducerLife producer, bool committed) override;

  ConsumerLife consumer_started(const std::string& group, std::string name) override;
  void assigned(ConsumerLife consumer, Generation generation,
                std::span<const TopicPartition> partitions) override;
  void released(ConsumerLife consumer, std::span<const TopicPartition> partitions) override;
  void positioned(ConsumerLife consumer, const TopicPartition& partition, Offset offset,
                  PositionSource source) override;
  void polled(ConsumerLife consumer, const TopicPartition& partition, Offset offset,
              const RecordContent& content) override;
  void passed(ConsumerLife consumer, const TopicPartition& partition, Offset position) override;
  CommitId commit_attempted(ConsumerLife consumer, const TopicPartition& partition,
                            Offset offset) override;
  void commit_acknowledged(CommitId commit) override;
  void consumer_ended(ConsumerLife consumer) override;

  /// An operator's commit, which commit_acknowledged() takes like any other.
  CommitId reset_attempted(const std::string& group, const TopicPartition& partition,
                           Offset offset);

  /// What the wire shows of guests. acknowledged() takes their records like any others.
  ProducerLife guest_started(const ProducerSpec& spec, TopicIndex topic);
  RecordId guest_sent(ProducerLife producer, PartitionIndex partition, KeyNumber key,
                      const RecordContent& content);
  void guest_fetched(const Sighting& sighting, bool first_time);

  void final_log_starts(PartitionIndex partition, Offset start);
  /// A record of a final log that the ledger has a table for.
  void stored(PartitionIndex partition, Offset offset, const RecordContent& record, Fate fate);

  /// The sink hears no more.
  void close() { sink_ = nullptr; }

 private:
  RecordId enter_record(const SentRecord& record);
  /// False, and a finding, if the record had an answer already.
  bool answer(RecordId id, Outcome outcome, std::int32_t partition, Offset offset);
  RecordPlace place_of(RecordId id) const;
  RecordPlace place_of(PartitionIndex partition, Offset offset) const;
  /// None, and a finding, for a partition that the consumer's group does not read.
  std::optional<Cursor> locate(ConsumerLife consumer, const TopicPartition& partition,
                               Offset offset);
  void advance(const Cursor& cursor, Offset position, Duration now);
  CommitId enter_commit(const Cursor& cursor);
  void enter_stage(ProducerLife producer, Transaction::Stage stage);
  void enter_delivery(const Cursor& cursor, RecordId id, Duration now);
  void enter_reading(const Sighting& sighting, bool first_time, Duration now);

  Evidence& evidence_;
  Ledger& ledger_;
  Meter& meter_;
  const Checks& checks_;
  Findings& findings_;
  HistorySink* sink_;
  /// By CommitId.
  std::vector<Cursor> commits_;
  /// Those of transactions that have yet to end.
  std::map<TransactionId, std::vector<CommitId>> pending_commits_;
  /// By instance, as in "app-1".
  std::map<std::string, ProducerLife> latest_producers_;
  std::map<std::string, ConsumerLife> latest_consumers_;
};

}  // namespace faultline::scenario
