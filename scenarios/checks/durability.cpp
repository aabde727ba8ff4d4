#include "scenarios/checks/checks.hpp"
#include "scenarios/checks/tally.hpp"

namespace faultline::scenario {
namespace {

class Durability final : public Check {
 public:
  Durability(const Evidence& evidence, Findings& findings, Meter& meter)
      : evidence_(evidence), findings_(findings), meter_(meter) {}

  void stored(PartitionIndex, Offset, const RecordContent& record) override {
    present_.resize(ledger_.records.size());
    if (ledger_.knows(record.id)) present_[record.id.value] = true;
  }

  void finish() override {
    present_.resize(ledger_.records.size());
    counted_.resize(ledger_.records.size());
    // What was consumed comes first: that a record was read shows that it was committed.
    for (PartitionIndex partition = 0; partition < ledger_.read.size(); ++partition) {
      const OffsetTable& read = ledger_.read[partition];
      for (Offset offset = read.start(); offset < read.end(); offset = offset.next()) {
        if (read.at(offset).valid()) judge_consumed({partition, offset, read.at(offset)});
      }
    }
    for (const Sighting& sighting : ledger_.read_instead) judge_consumed(sighting);
    for (RecordId id(0); ledger_.knows(id); id = id.next()) judge_acknowledged(id);

    lost_.report(findings_, {.check = CheckName::durability,
                             .clause = "lost",
                             .noun = all_acknowledged_ ? "acknowledged record"
                                                       : "acknowledged or consumed record",
                             .predicate = "lost from",
                             .timed_by = all_acknowledged_ ? "acknowledged" : "written",
                             .role = Role::loss});
  }

 private:
  void judge_consumed(const Sighting& sighting) {
    if (!is_lost(sighting)) return;
    const Duration sent = ledger_.record(sighting.record).sent;
    count(sighting, evidence_.contract.on_committed_loss(sighting.partition, sent));
  }

  void judge_acknowledged(RecordId id) {
    const SentRecord& record = ledger_.record(id);
    if (record.outcome != Outcome::acknowledged) return;
    const ProducerEntry& producer = ledger_.producer_of(id);
    const auto partition = evidence_.catalog.find(producer.topic, record.partition);
    if (!partition) {
      return findings_.report({.check = CheckName::durability,
                               .clause = "no such partition",
                               .message = fmt::format("record {} was acknowledged by {}-{}, which "
                                                      "does not exist",
                                                      id, producer.spec->topic, record.partition),
                               .at = record.answered});
    }
    const Sighting promised{*partition, record.offset, id};
    if (!is_lost(promised)) return;
    const bool committed = evidence_.replicas.high_watermark_passed(*partition, record.offset,
                                                                    record.sent, record.answered);
    count(promised, evidence_.contract.on_loss(*partition, *producer.spec, record.sent, committed));
  }

  bool is_lost(const Sighting& sighting) const {
    const auto [partition, offset, id] = sighting;
    const std::optional<OffsetTable>& log = ledger_.final_logs[partition];
    if (!log || counted_[id.value]) return false;
    // Under acks=0 a record has no offset, and anywhere will do.
    if (offset.valid() ? log->at(offset) == id : present_[id.value]) return false;
    const bool below_start = std::max(offset, Offset(0)) < log->start();
    const Duration age = evidence_.now() - ledger_.record(id).due;
    return !below_start || !evidence_.contract.may_expire(partition, age);
  }

  void count(const Sighting& sighting, const Ruling& ruling) {
    const SentRecord& record = ledger_.record(sighting.record);
    const bool acknowledged = record.outcome == Outcome::acknowledged;
    all_acknowledged_ &= acknowledged;
    counted_[sighting.record.value] = true;
    meter_.lost(evidence_.catalog.topic_of(sighting.partition));
    lost_.add(sighting.partition, sighting.offset, acknowledged ? record.answered : record.sent,
              ruling);
  }

  const Evidence& evidence_;
  const Ledger& ledger_ = evidence_.ledger;
  Findings& findings_;
  Meter& meter_;
  /// By record: whether it is anywhere in the final log, and whether it is counted as lost.
  std::vector<bool> present_;
  std::vector<bool> counted_;
  Tally lost_{evidence_.catalog};
  bool all_acknowledged_ = true;
};

}  // namespace

std::unique_ptr<Check> check_durability(const Evidence& evidence, Findings& findings,
                                        Meter& meter) {
  return std::make_unique<Durability>(evidence, findings, meter);
}

}  // namespace faultline::scenario
