#include "core/group/records.hpp"

#include "core/wire/versioned.hpp"

namespace faultline::group {

namespace {

// A key's version tells the kind of record: up to 1 an offset, and 2 a group.
constexpr std::int16_t offset_key_version = 1;
constexpr std::int16_t group_key_version = 2;

constexpr std::int16_t value_version = 3;
constexpr std::int16_t value_version_with_expiry = 1;
constexpr std::int16_t first_flexible_value_version = 4;

struct RecordKey {
  std::string group;
  TopicPartition partition;

  static void fields(auto& self, auto& io) {
    io(self.group);
    if (!io.since(group_key_version)) io(self.partition.topic, self.partition.partition);
  }
};

template <class Record>
std::optional<JournalRecord> with_value(Record record, std::optional<ByteView> value) {
  if (value) {
    record.value = wire::decode_versioned<typename decltype(record.value)::value_type>(
        Bytes::copy_of(*value), first_flexible_value_version);
    if (!record.value) return std::nullopt;
  }
  return record;
}

}  // namespace

Bytes encode_key(const JournalRecord& record) {
  if (const auto* offset = std::get_if<OffsetRecord>(&record)) {
    return wire::encode_versioned(RecordKey{offset->group, offset->partition}, offset_key_version);
  }
  return wire::encode_versioned(RecordKey{std::get<GroupRecord>(record).group}, group_key_version);
}

std::optional<Bytes> encode_value(const JournalRecord& record) {
  if (const auto* offset = std::get_if<OffsetRecord>(&record)) {
    if (!offset->value) return std::nullopt;
    const bool expires = offset->value->expire_time != wire::no_timestamp;
    return wire::encode_versioned(*offset->value,
                                  expires ? value_version_with_expiry : value_version);
  }
  const auto& group = std::get<GroupRecord>(record).value;
  if (!group) return std::nullopt;
  return wire::encode_versioned(*group, value_version);
}

std::optional<JournalRecord> decode_record(ByteView key, std::optional<ByteView> value) {
  const auto kind = wire::version_of(key);
  if (!kind || *kind > group_key_version) return std::nullopt;
  auto name = wire::decode_versioned<RecordKey>(Bytes::copy_of(key));
  if (!name) return std::nullopt;
  if (*kind == group_key_version) return with_value(GroupRecord{std::move(name->group)}, value);
  return with_value(OffsetRecord{std::move(name->group), std::move(name->partition)}, value);
}

}  // namespace faultline::group
