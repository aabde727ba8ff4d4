#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/journal/journal.hpp"
#include "core/runtime/bytes.hpp"
#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"

/// The records of __consumer_offsets, in Kafka's own formats.
namespace faultline::group {

struct CommittedOffset {
  Offset offset;
  LeaderEpoch leader_epoch;
  std::string metadata;
  WallTime commit_time;
  /// Set only by a client old enough to choose its own retention.
  WallTime expire_time = wire::no_timestamp;

  static void fields(auto& self, auto& io) {
    io(self.offset);
    if (io.since(3)) io(self.leader_epoch);
    io(self.metadata, self.commit_time);
    if (io.since(1) && !io.since(2)) io(self.expire_time);
  }
  bool operator==(const CommittedOffset&) const = default;
};

/// A group as of one generation: with its assignment, or with no members.
struct StoredGroup {
  struct Member {
    std::string member_id;
    std::optional<std::string> instance_id;
    std::string client_id;
    std::string client_host;
    wire::Millis rebalance_timeout{-1};
    wire::Millis session_timeout{0};
    Bytes subscription;
    Bytes assignment;

    static void fields(auto& self, auto& io) {
      io(self.member_id);
      if (io.since(3)) io(self.instance_id);
      io(self.client_id, self.client_host);
      if (io.since(1)) io(self.rebalance_timeout);
      io(self.session_timeout, self.subscription, self.assignment);
    }
    bool operator==(const Member&) const = default;
  };

  std::string protocol_type;
  Generation generation{0};
  std::optional<std::string> protocol;
  std::optional<std::string> leader;
  WallTime state_time = wire::no_timestamp;
  std::vector<Member> members;

  static void fields(auto& self, auto& io) {
    io(self.protocol_type, self.generation, self.protocol, self.leader);
    if (io.since(2)) io(self.state_time);
    io(self.members);
  }
  bool operator==(const StoredGroup&) const = default;
};

/// In both kinds of record, no value is a tombstone.
struct OffsetRecord {
  std::string group;
  TopicPartition partition;
  std::optional<CommittedOffset> value;

  bool operator==(const OffsetRecord&) const = default;
};

struct GroupRecord {
  std::string group;
  std::optional<StoredGroup> value;

  bool operator==(const GroupRecord&) const = default;
};

using JournalRecord = std::variant<OffsetRecord, GroupRecord>;

using journal::longest_stored_string;

Bytes encode_key(const JournalRecord& record);
std::optional<Bytes> encode_value(const JournalRecord& record);

/// None if it is malformed, or of a kind that the classic protocol does not use.
std::optional<JournalRecord> decode_record(ByteView key, std::optional<ByteView> value);

}  // namespace faultline::group
