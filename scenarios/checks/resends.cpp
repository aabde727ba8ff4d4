#include "core/settings/text.hpp"
#include "scenarios/checks/checks.hpp"
#include "scenarios/checks/guest_writes.hpp"
#include "scenarios/checks/tally.hpp"

namespace faultline::scenario {
namespace {

class Resends final : public Check {
 public:
  Resends(const Evidence& evidence, const GuestWrites& writes, Findings& findings, Meter& meter)
      : evidence_(evidence), writes_(writes), findings_(findings), meter_(meter) {}

  void finish() override {
    if (!evidence_.scenario.has_guests()) return;
    seen_.resize(ledger_.records.size());
    name_seen_.resize(ledger_.records.size());
    for (PartitionIndex partition = 0; partition < ledger_.final_logs.size(); ++partition) {
      if (ledger_.final_logs[partition]) judge_log(partition);
    }
    for (const auto& [topic, repeats] : repeats_) {
      const std::string predicate = fmt::format("by the header {} (first {}) in",
                                                quote(evidence_.catalog.topics()[topic].id_header),
                                                quote(writes_.name_of(repeats.first_original)));
      repeats.tally.report(findings_, {.check = CheckName::duplicates,
                                       .clause = "sent again",
                                       .noun = "duplicate record",
                                       .predicate = predicate,
                                       .timed_by = "sent"});
    }
    Tally::Report report{.check = CheckName::ordering,
                         .clause = "retried",
                         .noun = "record",
                         .predicate = "written after a later one from the same client, in",
                         .timed_by = "first sent"};
    overtaken_.report(findings_, report);
    report.clause = "order promised";
    report.role = Role::consequence;
    out_of_sequence_.report(findings_, report);
  }

 private:
  struct Repeats {
    RecordId first_original;
    Tally tally;
  };

  void judge_log(PartitionIndex partition) {
    highest_sequences_.clear();
    newest_by_line_.clear();
    ledger_.final_logs[partition]->committed.for_each([&](Offset offset, RecordId id) {
      // A second copy of the very same record is for the duplicates check.
      if (!ledger_.producer_of(id).guest || seen_[id.value]) return;
      seen_[id.value] = true;
      judge_sequence({partition, offset, id});
      if (guests_.record(id).original.valid()) judge_name({partition, offset, id});
    });
  }

  void judge_sequence(const Sighting& stored) {
    const SentRecord& record = ledger_.record(stored.record);
    const std::int32_t sequence = guests_.record(stored.record).sequence;
    if (sequence < 0 || record.outcome != Outcome::acknowledged || record.offset != stored.offset) {
      return;
    }
    std::int32_t& highest = highest_sequences_[record.producer];
    if (sequence >= highest) {
      highest = sequence;
      return;
    }
    const Ruling& own = evidence_.contract.on_reordering(*ledger_.producer_of(stored.record).spec);
    out_of_sequence_.add(
        stored.partition, stored.offset, record.sent,
        own ? own : evidence_.contract.on_committed_loss(stored.partition, record.sent));
  }

  /// Records that were first sent on one connection are from one producer, and so have an order.
  void judge_name(const Sighting& stored) {
    const RecordId original = guests_.record(stored.record).original;
    if (name_seen_[original.value]) return count_repeat(stored, original);
    name_seen_[original.value] = true;
    const SentRecord& record = ledger_.record(stored.record);
    const bool has_sequence = guests_.record(stored.record).sequence >= 0;
    // Compaction can take a first copy, and a request that was given up on can land late.
    if (evidence_.agenda.of(stored.partition).laxest.settings.compacts() ||
        record.outcome != Outcome::acknowledged ||
        record.partition != ledger_.record(original).partition) {
      return;
    }
    // An abort takes back what was sent, and the application may then choose another order.
    const bool taken_back = ledger_.producer_of(original).spec->transactional();
    const RecordId first = taken_back ? stored.record : original;
    RecordId& newest = newest_by_line_[guests_.record(first).line];
    if (first > newest) {
      newest = first;
    } else if (!has_sequence || stored.record != first) {
      overtaken_.add(stored.partition, stored.offset, ledger_.record(first).sent,
                     rule_on_resend(stored.record));
    }
  }

  void count_repeat(const Sighting& stored, RecordId original) {
    const TopicIndex topic = evidence_.catalog.topic_of(stored.partition);
    meter_.duplicated(topic);
    repeats_.try_emplace(topic, Repeats{original, Tally(evidence_.catalog)})
        .first->second.tally.add(stored.partition, stored.offset,
                                 ledger_.record(stored.record).sent, rule_on_resend(stored.record));
  }

  Excuse rule_on_resend(RecordId id) const {
    const ProducerEntry& producer = ledger_.producer_of(id);
    if (!producer.spec->settings.enable_idempotence) {
      return *evidence_.contract.on_duplicate(*producer.spec);
    }
    return {fmt::format("the application behind client {} sent it again as a new record, and "
                        "idempotence covers only a producer's own retries",
                        quote(producer.name)),
            "leaving retries to the producer, with a higher delivery.timeout.ms"};
  }

  const Evidence& evidence_;
  const Ledger& ledger_ = evidence_.ledger;
  const GuestLedger& guests_ = evidence_.guests;
  const GuestWrites& writes_;
  Findings& findings_;
  Meter& meter_;
  /// By record, and by original.
  std::vector<bool> seen_;
  std::vector<bool> name_seen_;
  /// These two are of the partition in hand.
  std::map<ProducerLife, std::int32_t> highest_sequences_;
  std::map<GuestLine, RecordId> newest_by_line_;
  std::map<TopicIndex, Repeats> repeats_;
  Tally overtaken_{evidence_.catalog};
  Tally out_of_sequence_{evidence_.catalog};
};

}  // namespace

std::unique_ptr<Check> check_resends(const Evidence& evidence, const GuestWrites& writes,
                                     Findings& findings, Meter& meter) {
  return std::make_unique<Resends>(evidence, writes, findings, meter);
}

}  // namespace faultline::scenario
