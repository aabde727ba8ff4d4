#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"
#include "core/wire/messages/offset_commit.hpp"

namespace faultline::wire {

struct TxnOffsetCommitResponse {
  using Topic = OffsetCommitResponse::Topic;

  Millis throttle_time_ms{};
  std::vector<Topic> topics;

  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.topics); }
  bool operator==(const TxnOffsetCommitResponse&) const = default;
};

struct TxnOffsetCommitRequest {
  static constexpr Api api{
      .key = ApiKey::txn_offset_commit, .min_version = 0, .max_version = 3, .first_flexible = 3};
  using Response = TxnOffsetCommitResponse;

  struct Partition {
    std::int32_t partition_index = 0;
    Offset committed_offset;
    LeaderEpoch committed_leader_epoch;
    std::optional<std::string> committed_metadata;

    static void fields(auto& self, auto& io) {
      io(self.partition_index, self.committed_offset);
      if (io.since(2)) io(self.committed_leader_epoch);
      io(self.committed_metadata);
    }
    bool operator==(const Partition&) const = default;
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& io) { io(self.name, self.partitions); }
    bool operator==(const Topic&) const = default;
  };

  std::string transactional_id;
  std::string group_id;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;
  /// The consumer whose offsets these are, for the group to refuse if it has moved on (KIP-447).
  Generation generation_id;
  std::string member_id;
  std::optional<std::string> group_instance_id;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& io) {
    io(self.transactional_id, self.group_id, self.producer_id, self.producer_epoch);
    if (io.since(3)) io(self.generation_id, self.member_id, self.group_instance_id);
    io(self.topics);
  }
  bool operator==(const TxnOffsetCommitRequest&) const = default;
};

}  // namespace faultline::wire
