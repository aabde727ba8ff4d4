#include "scenarios/checks/guest_writes.hpp"

#include <xxhash.h>

#include <algorithm>

#include "core/settings/text.hpp"
#include "core/wire/record_reader.hpp"

namespace faultline::scenario {
namespace {

/// No request says for how long its producer retries. This is librdkafka's default, and above
/// Java's.
constexpr Duration assumed_delivery_timeout = 5min;

std::uint64_t hash_on(std::uint64_t so_far, ByteView bytes) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), so_far);
}

Duration age_at(WallTime now, WallTime timestamp) {
  if (timestamp == wire::no_timestamp) return {};
  return std::min<Duration>(now - std::clamp(timestamp, WallTime(), now), forever / 2);
}

/// Covers the partition, and all of the batch that a leader leaves as it is.
std::uint64_t fingerprint_of(const TopicPartition& partition, const wire::RecordBatch& batch) {
  using namespace wire::batch_layout;
  const ByteView bytes = batch.bytes().view();
  const std::uint64_t place = hash_on(partition.partition, as_bytes(partition.topic));
  return hash_on(hash_on(place, bytes.first(BaseTimestamp::end).subspan(Attributes::end)),
                 bytes.subspan(MaxTimestamp::end));
}

}  // namespace

std::optional<GuestWrites::Attempt> GuestWrites::sent(const Sender& sender,
                                                      const TopicPartition& partition,
                                                      const wire::RecordBatch& batch) {
  if (is_internal_topic(partition.topic) || batch.control() || !batch.crc_matches()) return {};
  const std::uint64_t fingerprint = fingerprint_of(partition, batch);
  const auto index = evidence_.catalog.find(partition);
  if (!index) {
    early_.try_emplace(fingerprint, sender);
    return {};
  }
  if (const auto earlier = awaited_.find(fingerprint);
      earlier != awaited_.end() && batch.producer().id.valid()) {
    return await_answer({*index, fingerprint, earlier->second});
  }
  const auto records = enter(sender, *index, batch);
  if (!records) return {};
  awaited_.emplace(fingerprint, *records);
  const Attempt attempt{*index, fingerprint, *records};
  return batch.producer().id.valid() ? await_answer(attempt) : attempt;
}

GuestWrites::Stream& GuestWrites::stream_of(const Attempt& attempt) {
  return streams_[{evidence_.ledger.record(attempt.batch.first).producer, attempt.partition}];
}

GuestWrites::Attempt GuestWrites::await_answer(const Attempt& attempt) {
  const auto [first, count] = attempt.batch;
  stream_of(attempt).unanswered[first] = count;
  for (std::int32_t index = 0; index < count; ++index) {
    GuestRecord& record = evidence_.guests.record(RecordId(first.value + index));
    record.sent_since = record.overtaken;
  }
  return attempt;
}

void GuestWrites::refused(const Attempt& attempt) {
  stream_of(attempt).unanswered.erase(attempt.batch.first);
}

void GuestWrites::overtake_earlier_batches(const Attempt& attempt) {
  auto& [unanswered, acknowledged] = stream_of(attempt);
  unanswered.erase(attempt.batch.first);
  while (!unanswered.empty() && unanswered.begin()->first < attempt.batch.first) {
    const auto [first, count] = *unanswered.begin();
    unanswered.erase(unanswered.begin());
    for (std::int32_t index = 0; index < count; ++index) {
      GuestRecord& record = evidence_.guests.record(RecordId(first.value + index));
      record.overtaken = true;
      record.overtaken_at_start |= !acknowledged;
    }
  }
  acknowledged = true;
}

std::optional<GuestBatch> GuestWrites::enter(const Sender& sender, PartitionIndex partition,
                                             const wire::RecordBatch& batch) {
  wire::RecordReader reader(batch);
  wire::RecordReader trial = reader;
  while (trial.next()) {
  }
  if (!trial.ok() || batch.record_count() == 0) return std::nullopt;

  const TopicIndex topic = evidence_.catalog.topic_of(partition);
  const wire::ProducerStamp stamp = batch.producer();
  const ProducerLife life = life_of(sender, topic, batch);
  GuestBatch entered{RecordId(std::ssize(evidence_.ledger.records))};
  for (; const auto record = reader.next(); ++entered.count) {
    const RecordContent content = content_of(*record);
    const RecordId id = recorder_.guest_sent(life, partition, number_of(record->key), content);
    evidence_.guests.add(
        id, {.digest = digest_of(content),
             .sequence =
                 stamp.id.valid() ? wire::advance_sequence(stamp.base_sequence, entered.count) : -1,
             .line = sender.line,
             .age = age_at(sender.at, record->timestamp),
             .original = original_of(id, topic, *record)});
  }
  return entered;
}

ProducerLife GuestWrites::life_of(const Sender& sender, TopicIndex topic,
                                  const wire::BatchHeader& batch) {
  const wire::ProducerStamp stamp = batch.producer();
  // Brokers forget a producer by the timestamp of its last batch.
  const bool forgettable = age_at(sender.at, batch.max_timestamp()) + assumed_delivery_timeout >=
                           evidence_.scenario.cluster.broker.producer_id_expiration;
  const Habits habits{sender.client,       topic,      sender.acks, stamp.id.valid(),
                      stamp.transactional, forgettable};
  ProducerLife& life = lives_[{habits, stamp.id, stamp.epoch}];
  if (life.valid()) return life;
  const auto [known, is_new] = specs_.try_emplace(habits);
  ProducerSpec& spec = known->second;
  if (is_new) {
    spec.name = sender.client;
    spec.topic = evidence_.catalog.topics()[topic].name;
    spec.count = 0;
    spec.settings.acks = sender.acks;
    spec.settings.enable_idempotence = stamp.id.valid();
    spec.settings.delivery_timeout = forgettable ? forever : assumed_delivery_timeout;
    if (stamp.transactional) spec.settings.transactional_id = "unknown";
    evidence_.contract.admit_guest(spec);
  }
  return life = recorder_.guest_started(spec, topic);
}

KeyNumber GuestWrites::number_of(std::optional<ByteView> key) {
  // One of the workload's keys keeps its number. The others count down from the top.
  const KeyNumber number = key_number(key);
  if (!key || (number.valid() && as_text(*key) == key_text(number))) return number;
  const KeyNumber next(INT32_MAX - static_cast<std::int32_t>(keys_.size()));
  return keys_.try_emplace(hash_on(0, *key), next).first->second;
}

RecordId GuestWrites::original_of(RecordId id, TopicIndex topic, const wire::Record& record) {
  const std::string& wanted = evidence_.catalog.topics()[topic].id_header;
  if (wanted.empty()) return {};
  for (const auto& [header, value] : record.headers()) {
    if (header != wanted || !value) continue;
    return originals_.try_emplace({topic, std::string(as_text(*value))}, id).first->second;
  }
  return {};
}

std::string GuestWrites::name_of(RecordId original) const {
  return std::ranges::find(originals_, original, [](const auto& each) { return each.second; })
      ->first.second;
}

void GuestWrites::appended(const event::Appended& appended) {
  if (!appended.as_leader || (awaited_.empty() && early_.empty())) return;
  const auto index = evidence_.catalog.find(appended.partition);
  if (!index || evidence_.catalog.is_internal(*index)) return;
  const wire::RecordBatch batch(appended.batch);
  const std::uint64_t fingerprint = fingerprint_of(appended.partition, batch);
  if (const auto early = early_.find(fingerprint);
      early != early_.end() && !awaited_.contains(fingerprint)) {
    sent(early->second, appended.partition, batch);
  }
  if (const auto records = take_awaited(fingerprint, batch.producer().id.valid())) {
    evidence_.guests.place(*index, appended.epoch, {appended.first, *records, fingerprint});
  }
}

std::optional<GuestBatch> GuestWrites::take_awaited(std::uint64_t fingerprint, bool idempotent) {
  const auto oldest = awaited_.lower_bound(fingerprint);
  if (oldest == awaited_.end() || oldest->first != fingerprint) return std::nullopt;
  const GuestBatch records = oldest->second;
  if (!idempotent) awaited_.erase(oldest);
  return records;
}

void GuestWrites::acknowledged(const Attempt& attempt, Offset base) {
  const Ledger& ledger = evidence_.ledger;
  // Of two batches that are alike in every byte, it is the one at `base` that counts as answered.
  const std::vector<Placement> placed = evidence_.guests.placed_at(attempt.partition, base);
  const auto own = std::ranges::find(placed, attempt.fingerprint, &Placement::fingerprint);
  const auto has_same_sequence = [&](const Placement& other) {
    const std::int32_t sequence = evidence_.guests.record(attempt.batch.first).sequence;
    return sequence >= 0 && evidence_.guests.record(other.batch.first).sequence == sequence &&
           ledger.record(other.batch.first).producer == ledger.record(attempt.batch.first).producer;
  };
  if (own == placed.end() && std::ranges::any_of(placed, has_same_sequence)) {
    return report_reused_sequence(attempt, base);
  }
  overtake_earlier_batches(attempt);
  const GuestBatch batch = own == placed.end() ? attempt.batch : own->batch;
  if (ledger.record(batch.first).outcome != Outcome::open) return;
  const std::int32_t partition = evidence_.catalog.name(attempt.partition).partition;
  for (std::int32_t index = 0; index < batch.count; ++index) {
    recorder_.acknowledged(RecordId(batch.first.value + index), partition,
                           base.valid() ? base + index : base);
  }
}

void GuestWrites::report_reused_sequence(const Attempt& attempt, Offset base) {
  const TopicPartition& partition = evidence_.catalog.name(attempt.partition);
  const std::string client = quote(evidence_.ledger.producer_of(attempt.batch.first).name);
  findings_.report(
      {.check = CheckName::durability,
       .clause = "sequence reused",
       .message = fmt::format("a batch was taken for a retry of the one at offset {} of {}, and "
                              "acknowledged without being written",
                              base, partition),
       .partition = partition,
       .excuse = Excuse{fmt::format("client {} gave two batches one sequence number", client)}});
}

}  // namespace faultline::scenario
