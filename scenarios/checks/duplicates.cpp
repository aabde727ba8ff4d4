#include "scenarios/checks/checks.hpp"
#include "scenarios/checks/tally.hpp"

namespace faultline::scenario {
namespace {

class Duplicates final : public Check {
 public:
  Duplicates(const Evidence& evidence, Findings& findings, Meter& meter)
      : evidence_(evidence), findings_(findings), meter_(meter) {}

  void stored(PartitionIndex partition, Offset offset, const RecordContent& record,
              Fate fate) override {
    const Ledger& ledger = evidence_.ledger;
    if (fate != Fate::committed || !ledger.knows(record.id)) return;
    seen_.resize(ledger.records.size());
    if (!seen_[record.id.value]) {
      seen_[record.id.value] = true;
      return;
    }
    meter_.duplicated(evidence_.catalog.topic_of(partition));
    const Duration sent = ledger.record(record.id).sent;
    const Ruling& own = evidence_.contract.on_duplicate(*ledger.producer_of(record.id).spec);
    if (own) return retried_.add(partition, offset, sent, own);
    // A log that loses records also loses the sequence numbers that tell a retry from a new batch.
    despite_idempotence_.add(partition, offset, sent,
                             evidence_.contract.on_committed_loss(partition, sent));
  }

  void finish() override {
    Tally::Report report{.check = CheckName::duplicates,
                         .clause = "retried",
                         .noun = "duplicate record",
                         .predicate = "in",
                         .timed_by = "sent"};
    retried_.report(findings_, report);
    report.clause = "despite idempotence";
    report.role = Role::consequence;
    despite_idempotence_.report(findings_, report);
  }

 private:
  const Evidence& evidence_;
  Findings& findings_;
  Meter& meter_;
  /// By record.
  std::vector<bool> seen_;
  Tally retried_{evidence_.catalog};
  Tally despite_idempotence_{evidence_.catalog};
};

}  // namespace

std::unique_ptr<Check> check_duplicates(const Evidence& evidence, Findings& findings,
                                        Meter& meter) {
  return std::make_unique<Duplicates>(evidence, findings, meter);
}

}  // namespace faultline::scenario
