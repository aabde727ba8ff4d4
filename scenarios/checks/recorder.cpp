#include "scenarios/checks/recorder.hpp"

#include "core/runtime/assert.hpp"
#include "scenarios/checks/spectator.hpp"

namespace faultline::scenario {
namespace {

/// Adds a life. A zombie that it replaces may go on, but nothing is asked of it any more.
template <class Life, class Entry>
Life enter_life(Entry entry, std::vector<Entry>& lives, std::map<std::string, Life>& latest) {
  Life& life = latest[entry.name.substr(0, entry.name.rfind('.'))];
  if (life.valid()) lives[life.value].alive = false;
  life = Life(static_cast<std::int32_t>(lives.size()));
  lives.push_back(std::move(entry));
  return life;
}

}  // namespace

ProducerLife Recorder::producer_started(const std::string& producer, std::string name) {
  const ProducerSpec* spec = evidence_.scenario.find_writer(producer);
  FAULTLINE_ASSERT(spec != nullptr, "the scenario has no producer {}", producer);
  ProducerEntry entry{std::move(name), spec, *evidence_.catalog.find_topic(spec->topic)};
  entry.initializing = spec->transactional();
  return enter_life(std::move(entry), ledger_.producers, latest_producers_);
}

ProducerLife Recorder::guest_started(const ProducerSpec& spec, TopicIndex topic) {
  ledger_.producers.push_back(
      {.name = spec.name, .spec = &spec, .topic = topic, .alive = false, .guest = true});
  return ProducerLife(static_cast<std::int32_t>(ledger_.producers.size() - 1));
}

RecordId Recorder::sent(ProducerLife producer, KeyNumber key, Duration late) {
  const Duration now = evidence_.now();
  const RecordId id(std::ssize(ledger_.records));
  const ProducerEntry& entry = ledger_.producers[producer.value];
  const ValueShape shape = entry.spec->value_shape();
  const bool tombstone = is_tombstone(id, shape);
  return enter_record({.due = now - late,
                       .sent = now,
                       .producer = producer,
                       .key = key,
                       .transaction = entry.transaction,
                       .size = static_cast<std::int32_t>(tombstone ? 0 : value_size(id, shape)),
                       .tombstone = tombstone});
}

RecordId Recorder::guest_sent(ProducerLife producer, PartitionIndex partition, KeyNumber key,
                              const RecordContent& content) {
  const Duration now = evidence_.now();
  return enter_record({.due = now,
                       .sent = now,
                       .producer = producer,
                       .key = key,
                       .partition = evidence_.catalog.name(partition).partition,
                       .size = static_cast<std::int32_t>(content.value.size()),
                       .tombstone = content.tombstone});
}

RecordId Recorder::enter_record(const SentRecord& record) {
  const RecordId id(std::ssize(ledger_.records));
  ProducerEntry& entry = ledger_.producers[record.producer.value];
  ledger_.records.push_back(record);
  if (sink_) {
    sink_->send(record.sent, id, entry.name, entry.sends, entry.spec->topic, record.key,
                record.tombstone);
  }
  ++entry.sends;
  ++entry.open_sends;
  if (evidence_.spectator) evidence_.spectator->sent();
  meter_.sent(entry.topic);
  return id;
}

RecordId Recorder::forwarded(ProducerLife producer, const TopicPartition& partition, Offset offset,
                             RecordId input, KeyNumber key) {
  const RecordId output = sent(producer, key, Duration::zero());
  const auto reader =
      evidence_.catalog.find_subscription(ledger_.producer_of(output).spec->name, partition);
  if (reader && evidence_.scenario.has_guests()) {
    // A guest's record does not tell the worker its id.
    const RecordId read = ledger_.read[evidence_.subscription(*reader).partition].at(offset);
    if (read.valid() && ledger_.producer_of(read).guest) input = read;
  }
  // Either of these was reported when the record was read.
  if (!reader || !ledger_.knows(input)) return output;
  ledger_.forwardings.push_back({output, *reader, offset, input, ledger_.origin_of(input)});
  if (sink_)
    sink_->forward(evidence_.now(), output, input, {partition.topic, partition.partition, offset});
  return output;
}

void Recorder::acknowledged(RecordId record, std::int32_t partition, Offset offset) {
  if (!answer(record, Outcome::acknowledged, partition, offset)) return;
  meter_.acknowledged(record);
  for (const auto& check : checks_) check->acknowledged(record);
  if (sink_) sink_->ack(evidence_.now(), record, place_of(record));
}

void Recorder::failed(RecordId record, std::int32_t partition, std::string_view error) {
  if (!answer(record, Outcome::failed, partition, Offset())) return;
  const TransactionId transaction = ledger_.record(record).transaction;
  if (transaction.valid()) ledger_.transactions[transaction.value].has_failed_record = true;
  meter_.failed(record, error);
  if (sink_) sink_->fail(evidence_.now(), record, place_of(record), error);
}

bool Recorder::answer(RecordId id, Outcome outcome, std::int32_t partition, Offset offset) {
  SentRecord& record = ledger_.records[id.value];
  ProducerEntry& producer = ledger_.producers[record.producer.value];
  if (record.outcome != Outcome::open) {
    findings_.report(
        {.check = CheckName::integrity,
         .clause = "answered twice",
         .message = fmt::format("{} got two answers for record {}", producer.name, id)});
    return false;
  }
  record.outcome = outcome;
  record.answered = evidence_.now();
  record.partition = partition;
  record.offset = offset;
  --producer.open_sends;
  if (evidence_.spectator) evidence_.spectator->answered(id);
  return true;
}

void Recorder::producer_ended(ProducerLife producer) {
  ledger_.producers[producer.value].alive = false;
}

void Recorder::initialized(ProducerLife producer) {
  ledger_.producers[producer.value].initializing = false;
}

void Recorder::transaction_began(ProducerLife producer) {
  ledger_.producers[producer.value].transaction =
      TransactionId(static_cast<std::int32_t>(ledger_.transactions.size()));
  ledger_.transactions.push_back({.producer = producer, .began = evidence_.now()});
  enter_stage(producer, Transaction::Stage::open);
}

void Recorder::offset_sent(ProducerLife producer, ConsumerLife consumer,
                           const TopicPartition& partition, Offset offset) {
  auto cursor = locate(consumer, partition, offset);
  if (!cursor) return;
  cursor->transaction = ledger_.producers[producer.value].transaction;
  pending_commits_[cursor->transaction].push_back(enter_commit(*cursor));
}

void Recorder::commit_asked(ProducerLife producer) {
  enter_stage(producer, Transaction::Stage::in_doubt);
}

void Recorder::transaction_ended(ProducerLife producer, bool committed) {
  enter_stage(producer, committed ? Transaction::Stage::committed : Transaction::Stage::aborted);
  const auto pending =
      pending_commits_.extract(std::exchange(ledger_.producers[producer.value].transaction, {}));
  if (!committed || pending.empty()) return;
  for (const CommitId commit : pending.mapped()) commit_acknowledged(commit);
}

void Recorder::enter_stage(ProducerLife producer, Transaction::Stage stage) {
  const ProducerEntry& entry = ledger_.producers[producer.value];
  Transaction& transaction = ledger_.transactions[entry.transaction.value];
  transaction.stage = stage;
  transaction.changed = evidence_.now();
  if (sink_) sink_->transaction(transaction.changed, entry.name, stage);
}

ConsumerLife Recorder::consumer_started(const std::string& group, std::string name) {
  const GroupSpec* spec = evidence_.scenario.find_group(group);
  FAULTLINE_ASSERT(spec != nullptr, "the scenario has no group {}", group);
  const auto index = static_cast<GroupIndex>(spec - evidence_.scenario.groups.data());
  return enter_life(ConsumerEntry{std::move(name), index}, ledger_.consumers, latest_consumers_);
}

void Recorder::assigned(ConsumerLife consumer, Generation generation,
                        std::span<const TopicPartition> partitions) {
  ledger_.consumers[consumer.value].generation = generation;
  std::vector<SubscriptionIndex> owned;
  for (const TopicPartition& partition : partitions) {
    if (const auto cursor = locate(consumer, partition, {})) owned.push_back(cursor->subscription);
  }
  for (const SubscriptionIndex subscription : owned) {
    std::vector<ConsumerLife>& owners = ledger_.progress[subscription].owners;
    std::erase_if(owners, [&](ConsumerLife owner) {
      return owner == consumer || !ledger_.consumer(owner).alive;
    });
    owners.push_back(consumer);
  }
  for (const auto& check : checks_) check->assigned(consumer, owned);
}

void Recorder::released(ConsumerLife consumer, std::span<const TopicPartition> partitions) {
  for (const TopicPartition& partition : partitions) {
    if (const auto cursor = locate(consumer, partition, {})) {
      std::erase(ledger_.progress[cursor->subscription].owners, consumer);
    }
  }
}

void Recorder::positioned(ConsumerLife consumer, const TopicPartition& partition, Offset offset,
                          PositionSource source) {
  const auto cursor = locate(consumer, partition, offset);
  if (!cursor) return;
  Progress& progress = ledger_.progress[cursor->subscription];
  if (!progress.first_position.valid()) progress.first_position = offset;
  progress.positions.erase(consumer);
  advance(*cursor, offset, evidence_.now());
  for (const auto& check : checks_) check->positioned(*cursor, source);
}

void Recorder::polled(ConsumerLife consumer, const TopicPartition& partition, Offset offset,
                      const RecordContent& content) {
  const auto cursor = locate(consumer, partition, offset);
  if (!cursor) return;
  const RecordContent record = evidence_.guests.identify(cursor->partition, offset, content);
  const Duration now = evidence_.now();
  if (ledger_.plausible(offset)) {
    advance(*cursor, offset + 1, now);
    if (ledger_.knows(record.id)) enter_delivery(*cursor, record.id, now);
  }
  for (const auto& check : checks_) check->polled(*cursor, record);
  if (sink_) {
    sink_->poll(now, record.id, evidence_.group_of(cursor->subscription).name,
                ledger_.consumer(consumer).name, place_of(cursor->partition, offset));
  }
}

void Recorder::passed(ConsumerLife consumer, const TopicPartition& partition, Offset position) {
  if (const auto cursor = locate(consumer, partition, position))
    advance(*cursor, position, evidence_.now());
}

void Recorder::advance(const Cursor& cursor, Offset position, Duration now) {
  const SubscriptionIndex subscription = cursor.subscription;
  Progress& progress = ledger_.progress[subscription];
  if (evidence_.group_of(subscription).output) {
    // A poll's records are reported after the markers that follow them.
    Offset& own = progress.positions[cursor.consumer];
    own = std::max(own, position);
  }
  // The lag was at its peak just before the step.
  meter_.progressed(subscription, now);
  if (position <= progress.frontier) return;
  progress.frontier = position;
  progress.advanced_at = now;
  ledger_.group_advanced_at[evidence_.subscription(subscription).group] = now;
  meter_.progressed(subscription, now);
}

void Recorder::enter_delivery(const Cursor& cursor, RecordId id, Duration now) {
  const GroupIndex group = ledger_.consumer(cursor.consumer).group;
  enter_reading({cursor.partition, cursor.offset, id}, !ledger_.was_delivered(group, id), now);
  std::vector<bool>& delivered = ledger_.delivered[group];
  if (id.value >= std::ssize(delivered)) delivered.resize(2 * id.value + 1);
  delivered[id.value] = true;
}

void Recorder::guest_fetched(const Sighting& sighting, bool first_time) {
  if (!ledger_.knows(sighting.record) || !ledger_.plausible(sighting.offset)) return;
  enter_reading(sighting, first_time, evidence_.now());
}

void Recorder::enter_reading(const Sighting& sighting, bool first_time, Duration now) {
  const auto [partition, offset, id] = sighting;
  meter_.delivered(partition, id, first_time, now);
  if (first_time && evidence_.spectator) evidence_.spectator->delivered(id);
  OffsetTable& read = ledger_.read[partition];
  const RecordId earlier = read.at(offset);
  if (!earlier.valid()) {
    read.set(offset, id);
  } else if (earlier != id) {
    ledger_.read_instead.push_back(sighting);
  }
}

CommitId Recorder::commit_attempted(ConsumerLife consumer, const TopicPartition& partition,
                                    Offset offset) {
  const auto cursor = locate(consumer, partition, offset);
  return cursor ? enter_commit(*cursor) : CommitId();
}

CommitId Recorder::reset_attempted(const std::string& group, const TopicPartition& partition,
                                   Offset offset) {
  const SubscriptionIndex reader = evidence_.catalog.find_subscription(group, partition).value();
  return enter_commit({{}, evidence_.subscription(reader).partition, reader, offset});
}

CommitId Recorder::enter_commit(const Cursor& cursor) {
  const CommitId commit(std::ssize(commits_));
  commits_.push_back(cursor);
  for (const auto& check : checks_) check->commit_attempted(commit, cursor);
  return commit;
}

void Recorder::commit_acknowledged(CommitId commit) {
  if (!commit.valid()) return;
  const Cursor& cursor = commits_[commit.value];
  for (const auto& check : checks_) check->commit_acknowledged(commit, cursor);
  if (sink_) {
    sink_->commit(evidence_.now(), evidence_.group_of(cursor.subscription).name,
                  place_of(cursor.partition, cursor.offset));
  }
}

void Recorder::consumer_ended(ConsumerLife consumer) {
  ledger_.consumers[consumer.value].alive = false;
}

void Recorder::final_log_starts(PartitionIndex partition, Offset start) {
  if (sink_ && start > Offset(0)) sink_->final_start(place_of(partition, start));
}

void Recorder::stored(PartitionIndex partition, Offset offset, const RecordContent& record,
                      Fate fate) {
  if (ledger_.plausible(offset) && ledger_.knows(record.id)) {
    ledger_.final_logs[partition]->of(fate).set(offset, record.id);
    ledger_.stored.resize(ledger_.records.size());
    ledger_.stored[record.id.value] = true;
  }
  for (const auto& check : checks_) check->stored(partition, offset, record, fate);
  if (sink_) sink_->final_record(record.id, place_of(partition, offset), fate);
}

std::optional<Cursor> Recorder::locate(ConsumerLife consumer, const TopicPartition& partition,
                                       Offset offset) {
  const ConsumerEntry& entry = ledger_.consumer(consumer);
  if (const auto subscription = evidence_.catalog.find_subscription(entry.group, partition)) {
    return Cursor{consumer, evidence_.subscription(*subscription).partition, *subscription, offset};
  }
  findings_.report({.check = CheckName::consumer_groups,
                    .clause = "not subscribed",
                    .message = fmt::format("{} was given {}, which its group does not read",
                                           entry.name, partition)});
  return std::nullopt;
}

RecordPlace Recorder::place_of(RecordId id) const {
  const SentRecord& record = ledger_.record(id);
  return {ledger_.producer_of(id).spec->topic, record.partition, record.offset};
}

RecordPlace Recorder::place_of(PartitionIndex partition, Offset offset) const {
  const TopicPartition& name = evidence_.catalog.name(partition);
  return {name.topic, name.partition, offset};
}

}  // namespace faultline::scenario
