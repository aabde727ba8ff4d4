#include "scenarios/checks/recorder.hpp"

#include "core/runtime/assert.hpp"

namespace faultline::scenario {

ProducerLife Recorder::producer_started(const std::string& producer, std::string name) {
  const ProducerSpec* spec = evidence_.scenario.find_producer(producer);
  FAULTLINE_ASSERT(spec != nullptr, "the scenario has no producer {}", producer);
  ledger_.producers.push_back({std::move(name), spec, *evidence_.catalog.find_topic(spec->topic)});
  return ProducerLife(static_cast<std::int32_t>(ledger_.producers.size() - 1));
}

RecordId Recorder::sent(ProducerLife producer, KeyNumber key, Duration late) {
  const Duration now = evidence_.now();
  const RecordId id(std::ssize(ledger_.records));
  ledger_.records.push_back({.due = now - late, .sent = now, .producer = producer, .key = key});
  ProducerEntry& entry = ledger_.producers[producer.value];
  if (sink_) sink_->send(now, id, entry.name, entry.sends, entry.spec->topic, key);
  ++entry.sends;
  ++entry.open_sends;
  meter_.sent(entry.topic);
  return id;
}

void Recorder::acknowledged(RecordId record, std::int32_t partition, Offset offset) {
  if (!answer(record, Outcome::acknowledged, partition, offset)) return;
  meter_.acknowledged(record);
  for (const auto& check : checks_) check->acknowledged(record);
  if (sink_) sink_->ack(evidence_.now(), record, place_of(record));
}

void Recorder::failed(RecordId record, std::int32_t partition, std::string_view error) {
  if (!answer(record, Outcome::failed, partition, Offset())) return;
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
  return true;
}

void Recorder::producer_ended(ProducerLife producer) {
  ledger_.producers[producer.value].alive = false;
}

ConsumerLife Recorder::consumer_started(const std::string& group, std::string name) {
  const GroupSpec* spec = evidence_.scenario.find_group(group);
  FAULTLINE_ASSERT(spec != nullptr, "the scenario has no group {}", group);
  const auto index = static_cast<GroupIndex>(spec - evidence_.scenario.groups.data());
  ledger_.consumers.push_back({std::move(name), index});
  return ConsumerLife(static_cast<std::int32_t>(ledger_.consumers.size() - 1));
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
  advance(cursor->subscription, offset, evidence_.now());
  for (const auto& check : checks_) check->positioned(*cursor, source);
}

void Recorder::polled(ConsumerLife consumer, const TopicPartition& partition, Offset offset,
                      const RecordContent& record) {
  const auto cursor = locate(consumer, partition, offset);
  if (!cursor) return;
  const Duration now = evidence_.now();
  if (ledger_.plausible(offset)) {
    advance(cursor->subscription, offset + 1, now);
    if (ledger_.knows(record.id)) enter_delivery(*cursor, record.id, now);
  }
  for (const auto& check : checks_) check->polled(*cursor, record);
  if (sink_) {
    sink_->poll(now, record.id, evidence_.group_of(cursor->subscription).name,
                ledger_.consumer(consumer).name, place_of(cursor->partition, offset));
  }
}

void Recorder::advance(SubscriptionIndex subscription, Offset position, Duration now) {
  Progress& progress = ledger_.progress[subscription];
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
  meter_.delivered(cursor.partition, id, !ledger_.was_delivered(group, id), now);
  std::vector<bool>& delivered = ledger_.delivered[group];
  if (id.value >= std::ssize(delivered)) delivered.resize(2 * id.value + 1);
  delivered[id.value] = true;

  OffsetTable& read = ledger_.read[cursor.partition];
  const RecordId earlier = read.at(cursor.offset);
  if (!earlier.valid()) {
    read.set(cursor.offset, id);
  } else if (earlier != id) {
    ledger_.read_instead.push_back({cursor.partition, cursor.offset, id});
  }
}

CommitId Recorder::commit_attempted(ConsumerLife consumer, const TopicPartition& partition,
                                    Offset offset) {
  const auto cursor = locate(consumer, partition, offset);
  if (!cursor) return {};
  const CommitId commit(std::ssize(commits_));
  commits_.push_back(*cursor);
  for (const auto& check : checks_) check->commit_attempted(commit, *cursor);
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

void Recorder::stored(PartitionIndex partition, Offset offset, const RecordContent& record) {
  if (ledger_.plausible(offset) && ledger_.knows(record.id)) {
    ledger_.final_logs[partition]->set(offset, record.id);
  }
  for (const auto& check : checks_) check->stored(partition, offset, record);
  if (sink_) sink_->final_record(record.id, place_of(partition, offset));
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
