#include "core/transaction/records.hpp"

#include "core/wire/messages/topic_partitions.hpp"
#include "core/wire/versioned.hpp"

namespace faultline::transaction {
namespace {

constexpr std::int16_t key_version = 0;
/// The first with tagged fields.
constexpr std::int16_t value_version = 1;

struct StoredKey {
  std::string transactional_id;

  static void fields(auto& self, auto& io) { io(self.transactional_id); }
};

struct StoredValue {
  /// All but its partitions.
  Status status;
  std::optional<std::vector<wire::TopicPartitions>> topics;

  static void fields(auto& self, auto& io) {
    auto& status = self.status;
    io(status.producer.id, status.producer.epoch, status.timeout, status.state, self.topics);
    io(status.update_time, status.start_time);
  }
  /// Kafka keeps this in memory alone, and passes over the tag.
  static void tagged_fields(auto& self, auto& io) { io(10'000, self.status.bumped_from); }
};

bool is_possible(const Status& status) {
  return status.producer.id.valid() && status.producer.epoch.valid() && status.timeout > 0ms &&
         status.state >= TransactionState::empty &&
         status.state <= TransactionState::complete_abort;
}

}  // namespace

Bytes encode_key(const std::string& transactional_id) {
  return wire::encode_versioned(StoredKey{transactional_id}, key_version);
}

Bytes encode_value(const Status& status) {
  StoredValue value{status};
  if (status.state != TransactionState::empty) value.topics = wire::by_topic(status.partitions);
  wire::Encoder encoder({wire::Encoding::flexible, value_version});
  encoder(value_version, value);
  return encoder.finish().flatten();
}

std::optional<StateRecord> decode_record(ByteView key, std::optional<ByteView> value) {
  if (wire::version_of(key) != key_version) return std::nullopt;
  auto name = wire::decode_versioned<StoredKey>(Bytes::copy_of(key));
  if (!name) return std::nullopt;
  if (!value) return StateRecord{std::move(name->transactional_id)};
  auto stored = wire::decode_versioned<StoredValue>(Bytes::copy_of(*value), value_version);
  if (!stored || !is_possible(stored->status)) return std::nullopt;
  if (stored->topics) stored->status.partitions = wire::flatten(*stored->topics);
  return StateRecord{std::move(name->transactional_id), std::move(stored->status)};
}

}  // namespace faultline::transaction
