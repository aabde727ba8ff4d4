#include "scenarios/checks/hindsight.hpp"

#include <algorithm>

namespace faultline::scenario {

void Hindsight::reckon() {
  remains_.resize(ledger_.transactions.size());
  const std::size_t partitions = evidence_.catalog.partition_count();
  for (PartitionIndex partition = 0; partition < partitions; ++partition) note_final_log(partition);
  for (RecordId id(0); ledger_.knows(id); id = id.next()) note_tombstone(id);
  for (PartitionIndex partition = 0; partition < partitions; ++partition) note_aborted(partition);
}

void Hindsight::note_final_log(PartitionIndex partition) {
  const std::optional<FinalLog>& log = ledger_.final_logs[partition];
  const bool compacts = evidence_.agenda.of(partition).laxest.settings.compacts();
  if (!log || (!compacts && remains_.empty())) return;
  log->committed.for_each([&](Offset offset, RecordId id) {
    const SentRecord& record = ledger_.record(id);
    if (compacts) newest_[{partition, record.key}] = offset;
    if (!record.transaction.valid()) return;
    std::optional<Sighting>& first = remains_[record.transaction.value].committed;
    if (!first) first = {partition, offset, id};
  });
}

void Hindsight::note_tombstone(RecordId id) {
  const ProducerEntry& producer = ledger_.producer_of(id);
  if (!is_expired_tombstone(producer.topic, id) || !possibly_committed(id)) return;
  const SentRecord& record = ledger_.record(id);
  // An attempt that its producer has given up on can land at any later offset.
  const bool placed = record.offset.valid() && producer.spec->settings.enable_idempotence;
  for (const PartitionIndex partition : evidence_.catalog.partitions_of(producer.topic)) {
    if (record.partition >= 0 && evidence_.catalog.name(partition).partition != record.partition) {
      continue;
    }
    Offset& below = buried_below_[{partition, record.key}];
    below = std::max(below, placed ? record.offset : wire::max_offset);
  }
}

void Hindsight::note_aborted(PartitionIndex partition) {
  if (!ledger_.final_logs[partition]) return;
  // A follower that finds a marker expired aborts the records that it has for it, all superseded.
  const bool outrun = evidence_.on_missed_compaction(partition).has_value();
  ledger_.final_logs[partition]->aborted.for_each([&](Offset offset, RecordId id) {
    const Sighting sighting{partition, offset, id};
    const TransactionId transaction = ledger_.record(id).transaction;
    if (!transaction.valid() || (outrun && is_superseded(sighting))) return;
    std::optional<Sighting>& first = remains_[transaction.value].aborted;
    if (!first) first = sighting;
  });
}

bool Hindsight::surely_committed(RecordId record) const {
  const TransactionId id = ledger_.record(record).transaction;
  if (id.valid()) {
    return ledger_.transaction(id).stage == Transaction::Stage::committed ||
           remains_of(id).committed;
  }
  // The ledger does not follow guests' transactions.
  const ProducerEntry& producer = ledger_.producer_of(record);
  return !producer.guest || !producer.spec->transactional();
}

bool Hindsight::possibly_committed(RecordId record) const {
  if (surely_committed(record)) return true;
  const TransactionId id = ledger_.record(record).transaction;
  return !id.valid() || (ledger_.transaction(id).may_commit() && !remains_of(id).aborted);
}

bool Hindsight::is_expired_tombstone(TopicIndex topic, RecordId id) const {
  const TopicSettings& settings = evidence_.agenda.of_topic(topic).laxest.settings;
  return settings.compacts() && ledger_.record(id).tombstone &&
         evidence_.contract.may_have_lasted(evidence_.now() - evidence_.date_of(id),
                                            settings.delete_retention);
}

bool Hindsight::is_superseded(const Sighting& sighting) const {
  const auto [partition, offset, id] = sighting;
  const SentRecord& record = ledger_.record(id);
  if (offset < newest_of(partition, record.key)) return true;
  // What a tombstone has buried is at least as old as the tombstone.
  const Duration retention = evidence_.agenda.of(partition).laxest.settings.delete_retention;
  if (!evidence_.contract.may_have_lasted(evidence_.now() - evidence_.date_of(id), retention))
    return false;
  const auto buried = buried_below_.find({partition, record.key});
  return (buried != buried_below_.end() && offset < buried->second) ||
         is_expired_tombstone(evidence_.catalog.topic_of(partition), id);
}

bool Hindsight::may_be_compacted(const Sighting& sighting) const {
  const TopicSettings& settings = evidence_.agenda.of(sighting.partition).laxest.settings;
  const SentRecord& record = ledger_.record(sighting.record);
  if (!settings.compacts()) return false;
  if (!evidence_.contract.may_have_lasted(evidence_.now() - evidence_.date_of(sighting.record),
                                          settings.min_compaction_lag)) {
    return false;
  }
  // A record without a key dates from before the topic was compacted, and Kafka drops those.
  return !record.key.valid() || !surely_committed(sighting.record) || is_superseded(sighting);
}

bool Hindsight::may_be_gone(const Sighting& sighting) const {
  const auto [partition, offset, id] = sighting;
  // A new leader can still hold what retention had taken from the one before it.
  const bool expired =
      offset < evidence_.replicas.highest_start(partition) &&
      evidence_.contract.may_expire(partition, evidence_.date_of(id), evidence_.now());
  return expired || may_be_compacted(sighting);
}

RecordId Hindsight::owed(SubscriptionIndex subscription, Offset offset) const {
  const PartitionIndex partition = evidence_.subscription(subscription).partition;
  const FinalLog& log = *ledger_.final_logs[partition];
  const RecordId id = evidence_.group_of(subscription).reads_committed() ? log.committed.at(offset)
                                                                         : log.at(offset);
  return id.valid() && !may_be_compacted({partition, offset, id}) ? id : RecordId();
}

Offset Hindsight::newest_of(PartitionIndex partition, KeyNumber key) const {
  const auto found = newest_.find({partition, key});
  return found == newest_.end() ? Offset() : found->second;
}

}  // namespace faultline::scenario
