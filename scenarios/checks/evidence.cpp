#include "scenarios/checks/evidence.hpp"

namespace faultline::scenario {

Duration Evidence::date_of(RecordId id) const {
  const Duration due = ledger.record(id).due;
  return ledger.producer_of(id).guest ? due - guests.record(id).age : due;
}

void Evidence::grow() {
  ledger.grow(catalog);
  cluster.grow();
  agenda.grow();
  replicas.grow();
  contract.grow();
}

Ruling Evidence::on_missed_compaction(PartitionIndex partition) const {
  const auto lag = replicas.longest_lag_behind_compaction(partition);
  if (!lag ||
      !contract.may_have_lasted(*lag, agenda.of(partition).laxest.settings.delete_retention)) {
    return std::nullopt;
  }
  return Excuse{
      "a replica fell more than delete.retention.ms behind, and missed what compaction "
      "removed meanwhile",
      "a higher delete.retention.ms"};
}

}  // namespace faultline::scenario
