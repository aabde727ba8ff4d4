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
  void acknowledged(RecordId record, std::int32_t partition, Offset offset) override;
  void failed(RecordId record, std::int32_t partition, std::string_view error) override;
  void producer_ended(ProducerLife producer) override;

  ConsumerLife consumer_started(const std::string& group, std::string name) override;
  void assigned(ConsumerLife consumer, Generation generation,
                std::span<const TopicPartition> partitions) override;
  void released(ConsumerLife consumer, std::span<const TopicPartition> partitions) override;
  void positioned(ConsumerLife consumer, const TopicPartition& partition, Offset offset,
                  PositionSource source) override;
  void polled(ConsumerLife consumer, const TopicPartition& partition, Offset offset,
              const RecordContent& record) override;
  CommitId commit_attempted(ConsumerLife consumer, const TopicPartition& partition,
                            Offset offset) override;
  void commit_acknowledged(CommitId commit) override;
  void consumer_ended(ConsumerLife consumer) override;

  void final_log_starts(PartitionIndex partition, Offset start);
  /// A record of a final log that the ledger has a table for.
  void stored(PartitionIndex partition, Offset offset, const RecordContent& record);

  /// The sink hears no more.
  void close() { sink_ = nullptr; }

 private:
  /// False, and a finding, if the record had an answer already.
  bool answer(RecordId id, Outcome outcome, std::int32_t partition, Offset offset);
  RecordPlace place_of(RecordId id) const;
  RecordPlace place_of(PartitionIndex partition, Offset offset) const;
  /// None, and a finding, for a partition that the consumer's group does not read.
  std::optional<Cursor> locate(ConsumerLife consumer, const TopicPartition& partition,
                               Offset offset);
  void advance(SubscriptionIndex subscription, Offset position, Duration now);
  void enter_delivery(const Cursor& cursor, RecordId id, Duration now);

  Evidence& evidence_;
  Ledger& ledger_;
  Meter& meter_;
  const Checks& checks_;
  Findings& findings_;
  HistorySink* sink_;
  /// By CommitId.
  std::vector<Cursor> commits_;
};

}  // namespace faultline::scenario
