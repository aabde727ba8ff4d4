#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/runtime/bytes.hpp"
#include "core/runtime/ids.hpp"
#include "core/wire/messages/topic_partitions.hpp"

/// What consumers put in the opaque fields of JoinGroup and SyncGroup.
namespace faultline::wire {

inline constexpr std::string_view consumer_protocol_type = "consumer";

struct ConsumerSubscription {
  std::vector<std::string> topics;
  std::optional<Bytes> user_data;
  std::vector<TopicPartitions> owned_partitions;
  /// The generation that gave the member those.
  Generation generation_id;
  std::optional<std::string> rack_id;

  static void fields(auto& self, auto& io) {
    io(self.topics, self.user_data);
    if (io.since(1)) io(self.owned_partitions);
    if (io.since(2)) io(self.generation_id);
    if (io.since(3)) io(self.rack_id);
  }
  bool operator==(const ConsumerSubscription&) const = default;
};

struct ConsumerAssignment {
  std::vector<TopicPartitions> assigned_partitions;
  std::optional<Bytes> user_data;

  static void fields(auto& self, auto& io) { io(self.assigned_partitions, self.user_data); }
  bool operator==(const ConsumerAssignment&) const = default;
};

Bytes encode_subscription(const ConsumerSubscription& subscription);
Bytes encode_assignment(const ConsumerAssignment& assignment);

/// None if malformed. A later version only adds fields at the end, so it reads as the latest known.
std::optional<ConsumerSubscription> decode_subscription(const Bytes& bytes);
/// No bytes at all, which a member gets when the leader left it out, read as no partitions.
std::optional<ConsumerAssignment> decode_assignment(const Bytes& bytes);

}  // namespace faultline::wire
