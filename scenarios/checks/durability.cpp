#include "scenarios/checks/checks.hpp"
#include "scenarios/checks/spectator.hpp"
#include "scenarios/checks/tally.hpp"

namespace faultline::scenario {
namespace {

class Durability final : public Check {
 public:
  Durability(const Evidence& evidence, const Hindsight& hindsight, Findings& findings, Meter& meter)
      : evidence_(evidence), hindsight_(hindsight), findings_(findings), meter_(meter) {}

  void finish() override {
    counted_.resize(ledger_.records.size());
    // What was consumed comes first: that a record was read shows that it was committed.
    for (PartitionIndex partition = 0; partition < ledger_.read.size(); ++partition) {
      ledger_.read[partition].for_each(
          [&](Offset offset, RecordId id) { judge_consumed({partition, offset, id}); });
    }
    for (const Sighting& sighting : ledger_.read_instead) judge_consumed(sighting);
    for (RecordId id(0); ledger_.knows(id); id = id.next()) {
      judge_acknowledged(id);
      if (ledger_.producer_of(id).guest) judge_overtaken(id);
    }

    lost_.report(findings_, {.check = CheckName::durability,
                             .clause = "lost",
                             .noun = all_acknowledged_ ? "acknowledged record"
                                                       : "acknowledged or consumed record",
                             .predicate = "lost from",
                             .timed_by = all_acknowledged_ ? "acknowledged" : "written",
                             .role = Role::loss});
    skipped_.report(findings_,
                    {.check = CheckName::durability,
                     .clause = "sequence skipped",
                     .noun = "record",
                     .predicate = "missing before an acknowledged one of the same producer, in",
                     .timed_by = "sent",
                     .role = Role::loss});
    undone_.report(findings_, {.check = CheckName::durability,
                               .clause = "deletion undone",
                               .noun = "tombstone",
                               .predicate = "went while an older record of the key stayed, in",
                               .timed_by = "acknowledged",
                               .role = Role::consequence});
  }

 private:
  void judge_consumed(const Sighting& sighting) {
    if (!is_lost(sighting)) return;
    const Duration sent = ledger_.record(sighting.record).sent;
    const Ruling& ruling = evidence_.contract.on_committed_loss(sighting.partition, sent);
    count(sighting, ruling ? ruling : rule_on_tearing(sighting));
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
    if (is_lost(promised)) {
      count(promised, rule_on(promised));
    } else if (is_undone_deletion(promised)) {
      const Ruling ruling = rule_on(promised);
      undone_.add(*partition, record.offset, record.answered,
                  ruling ? ruling : evidence_.on_missed_compaction(*partition));
    }
  }

  void judge_overtaken(RecordId id) {
    const SentRecord& record = ledger_.record(id);
    const GuestRecord& guests = evidence_.guests.record(id);
    if (!guests.overtaken || guests.sent_since || record.outcome != Outcome::open) return;
    const ProducerEntry& producer = ledger_.producer_of(id);
    const PartitionIndex partition = *evidence_.catalog.find(producer.topic, record.partition);
    if (!is_lost({partition, {}, id})) return;
    Ruling ruling = evidence_.contract.on_committed_loss(partition, record.sent);
    if (!ruling) {
      ruling = guests.overtaken_at_start ? Contract::on_unknown_producer(*producer.spec)
                                         : evidence_.contract.on_reordering(*producer.spec);
    }
    meter_.lost(producer.topic);
    skipped_.add(partition, {}, record.sent, ruling);
  }

  Ruling rule_on(const Sighting& promised) const {
    const SentRecord& record = ledger_.record(promised.record);
    const ProducerSpec& producer = *ledger_.producer_of(promised.record).spec;
    const bool committed = evidence_.replicas.high_watermark_passed(
        promised.partition, record.offset, record.sent, record.answered);
    const Ruling& ruling =
        evidence_.contract.on_loss(promised.partition, producer, record.sent, committed);
    return ruling ? ruling : rule_on_tearing(promised);
  }

  /// Compaction removes the aborted part of a transaction that has been torn.
  Ruling rule_on_tearing(const Sighting& sighting) const {
    const ProducerSpec& producer = *ledger_.producer_of(sighting.record).spec;
    const bool compacts = evidence_.agenda.of(sighting.partition).laxest.settings.compacts();
    if (!compacts || !producer.transactional()) return std::nullopt;
    return evidence_.contract.on_transactions(producer);
  }

  bool is_lost(const Sighting& sighting) const {
    const auto [partition, offset, id] = sighting;
    const std::optional<FinalLog>& log = ledger_.final_logs[partition];
    if (!log || counted_[id.value]) return false;
    // Under acks=0 a record has no offset, and anywhere will do.
    if (offset.valid() ? log->at(offset) == id : ledger_.is_stored(id)) return false;
    const bool expired =
        std::max(offset, Offset(0)) < log->start() &&
        evidence_.contract.may_expire(partition, evidence_.date_of(id), evidence_.now());
    return !expired && !hindsight_.may_be_compacted(sighting);
  }

  bool is_undone_deletion(const Sighting& sighting) const {
    const auto [partition, offset, id] = sighting;
    if (!ledger_.record(id).tombstone) return false;
    const Offset newest = hindsight_.newest_of(partition, ledger_.record(id).key);
    if (!newest.valid() || newest >= offset || !hindsight_.surely_committed(id)) return false;
    const FinalLog& log = *ledger_.final_logs[partition];
    const RecordId survivor = log.at(newest);
    return log.at(offset) != id && !ledger_.record(survivor).tombstone;
  }

  void count(const Sighting& sighting, const Ruling& ruling) {
    const SentRecord& record = ledger_.record(sighting.record);
    const bool acknowledged = record.outcome == Outcome::acknowledged;
    all_acknowledged_ &= acknowledged;
    counted_[sighting.record.value] = true;
    meter_.lost(evidence_.catalog.topic_of(sighting.partition));
    if (evidence_.spectator) evidence_.spectator->lost(sighting);
    lost_.add(sighting.partition, sighting.offset, acknowledged ? record.answered : record.sent,
              ruling);
  }

  const Evidence& evidence_;
  const Ledger& ledger_ = evidence_.ledger;
  const Hindsight& hindsight_;
  Findings& findings_;
  Meter& meter_;
  /// By record: whether it is counted as lost.
  std::vector<bool> counted_;
  Tally lost_{evidence_.catalog};
  Tally skipped_{evidence_.catalog};
  Tally undone_{evidence_.catalog};
  bool all_acknowledged_ = true;
};

}  // namespace

std::unique_ptr<Check> check_durability(const Evidence& evidence, const Hindsight& hindsight,
                                        Findings& findings, Meter& meter) {
  return std::make_unique<Durability>(evidence, hindsight, findings, meter);
}

}  // namespace faultline::scenario
