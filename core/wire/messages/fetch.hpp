#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/runtime/payload.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

/// A fetch with no session has id 0 and the final epoch. The initial epoch asks for a new session.
inline constexpr std::int32_t no_fetch_session = 0;
inline constexpr std::int32_t initial_fetch_session_epoch = 0;
inline constexpr std::int32_t final_fetch_session_epoch = -1;

constexpr std::int32_t next_fetch_session_epoch(std::int32_t epoch) {
  return epoch == INT32_MAX ? 1 : epoch + 1;
}

/// The list to add a partition of `topic` to. Partitions keep their order, so a topic can recur.
template <class Topic>
auto& partitions_of(std::vector<Topic>& topics, const std::string& topic) {
  if (topics.empty() || topics.back().topic != topic) topics.push_back({.topic = topic});
  return topics.back().partitions;
}

struct FetchResponse {
  struct EpochEndOffset {
    LeaderEpoch epoch;
    Offset end_offset;

    static void fields(auto& self, auto& io) { io(self.epoch, self.end_offset); }
    bool operator==(const EpochEndOffset&) const = default;
  };

  struct LeaderIdAndEpoch {
    BrokerId leader_id;
    LeaderEpoch leader_epoch;

    static void fields(auto& self, auto& io) { io(self.leader_id, self.leader_epoch); }
    bool operator==(const LeaderIdAndEpoch&) const = default;
  };

  struct AbortedTransaction {
    ProducerId producer_id;
    Offset first_offset;

    static void fields(auto& self, auto& io) { io(self.producer_id, self.first_offset); }
    bool operator==(const AbortedTransaction&) const = default;
  };

  struct Partition {
    std::int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    Offset high_watermark;
    Offset last_stable_offset;
    Offset log_start_offset;
    std::optional<std::vector<AbortedTransaction>> aborted_transactions;
    BrokerId preferred_read_replica;
    Payload records;
    /// Where the fetcher's log parts from the leader's, judged by its `last_fetched_epoch`.
    std::optional<EpochEndOffset> diverging_epoch;
    std::optional<LeaderIdAndEpoch> current_leader;

    static void fields(auto& self, auto& io) {
      io(self.partition_index, self.error_code, self.high_watermark, self.last_stable_offset);
      if (io.since(5)) io(self.log_start_offset);
      io(self.aborted_transactions);
      if (io.since(11)) io(self.preferred_read_replica);
      io(self.records);
    }
    static void tagged_fields(auto& self, auto& io) {
      io(0, self.diverging_epoch);
      io(1, self.current_leader);
    }
    bool operator==(const Partition&) const = default;
  };

  struct Topic {
    std::string topic;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& io) { io(self.topic, self.partitions); }
    bool operator==(const Topic&) const = default;
  };

  Millis throttle_time_ms{};
  ErrorCode error_code = ErrorCode::none;
  std::int32_t session_id = no_fetch_session;
  std::vector<Topic> responses;

  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms);
    if (io.since(7)) io(self.error_code, self.session_id);
    io(self.responses);
  }
  bool operator==(const FetchResponse&) const = default;
};

struct FetchRequest {
  static constexpr Api api{
      .key = ApiKey::fetch, .min_version = 4, .max_version = 12, .first_flexible = 12};
  using Response = FetchResponse;

  struct Partition {
    std::int32_t partition = 0;
    LeaderEpoch current_leader_epoch;
    Offset fetch_offset;
    LeaderEpoch last_fetched_epoch;
    Offset log_start_offset;
    std::int32_t partition_max_bytes = 0;

    static void fields(auto& self, auto& io) {
      io(self.partition);
      if (io.since(9)) io(self.current_leader_epoch);
      io(self.fetch_offset);
      if (io.since(12)) io(self.last_fetched_epoch);
      if (io.since(5)) io(self.log_start_offset);
      io(self.partition_max_bytes);
    }
    bool operator==(const Partition&) const = default;
  };

  struct Topic {
    std::string topic;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& io) { io(self.topic, self.partitions); }
    bool operator==(const Topic&) const = default;
  };

  struct ForgottenTopic {
    std::string topic;
    std::vector<std::int32_t> partitions;

    static void fields(auto& self, auto& io) { io(self.topic, self.partitions); }
    bool operator==(const ForgottenTopic&) const = default;
  };

  /// None for a consumer.
  BrokerId replica_id;
  Millis max_wait_ms{};
  std::int32_t min_bytes = 0;
  std::int32_t max_bytes = INT32_MAX;
  IsolationLevel isolation_level = IsolationLevel::read_uncommitted;
  std::int32_t session_id = no_fetch_session;
  std::int32_t session_epoch = final_fetch_session_epoch;
  std::vector<Topic> topics;
  std::vector<ForgottenTopic> forgotten_topics_data;
  std::string rack_id;
  std::optional<std::string> cluster_id;
  /// The follower's broker epoch. Kafka carries it from version 15, which needs topic ids; here it
  /// has a tag far above Kafka's own.
  std::optional<BrokerEpoch> replica_epoch;

  static void fields(auto& self, auto& io) {
    io(self.replica_id, self.max_wait_ms, self.min_bytes, self.max_bytes, self.isolation_level);
    if (io.since(7)) io(self.session_id, self.session_epoch);
    io(self.topics);
    if (io.since(7)) io(self.forgotten_topics_data);
    if (io.since(11)) io(self.rack_id);
  }
  static void tagged_fields(auto& self, auto& io) {
    io(0, self.cluster_id);
    io(10'000, self.replica_epoch);
  }
  bool operator==(const FetchRequest&) const = default;
};

}  // namespace faultline::wire
