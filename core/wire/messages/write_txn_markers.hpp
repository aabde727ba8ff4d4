#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"
#include "core/wire/messages/offset_commit.hpp"

namespace faultline::wire {

struct WriteTxnMarkersResponse {
  using Topic = OffsetCommitResponse::Topic;

  struct Marker {
    ProducerId producer_id;
    std::vector<Topic> topics;

    static void fields(auto& self, auto& io) { io(self.producer_id, self.topics); }
    bool operator==(const Marker&) const = default;
  };

  std::vector<Marker> markers;

  static void fields(auto& self, auto& io) { io(self.markers); }
  bool operator==(const WriteTxnMarkersResponse&) const = default;
};

/// Rises with each request of one broker, through its restarts too.
struct MarkerSerial {
  BrokerId sender;
  BrokerEpoch sender_epoch;
  std::int64_t number = 0;

  static void fields(auto& self, auto& io) { io(self.sender, self.sender_epoch, self.number); }
  auto operator<=>(const MarkerSerial&) const = default;
};

/// Its tagged fields are Faultline's own, with tags far above Kafka's. They keep a request that its
/// sender gave up on from ending the producer's next transaction.
struct WriteTxnMarkersRequest {
  static constexpr Api api{
      .key = ApiKey::write_txn_markers, .min_version = 0, .max_version = 1, .first_flexible = 1};
  using Response = WriteTxnMarkersResponse;

  struct Topic {
    std::string name;
    std::vector<std::int32_t> partition_indexes;
    /// For each partition, the only epoch in which its leader may take the marker.
    std::optional<std::vector<LeaderEpoch>> leader_epochs;

    static void fields(auto& self, auto& io) { io(self.name, self.partition_indexes); }
    static void tagged_fields(auto& self, auto& io) { io(10'000, self.leader_epochs); }
    bool operator==(const Topic&) const = default;
  };

  struct Marker {
    ProducerId producer_id;
    ProducerEpoch producer_epoch;
    bool committed = false;
    std::vector<Topic> topics;
    std::int32_t coordinator_epoch = -1;

    static void fields(auto& self, auto& io) {
      io(self.producer_id, self.producer_epoch, self.committed, self.topics,
         self.coordinator_epoch);
    }
    bool operator==(const Marker&) const = default;
  };

  std::vector<Marker> markers;
  std::optional<MarkerSerial> serial;

  static void fields(auto& self, auto& io) { io(self.markers); }
  static void tagged_fields(auto& self, auto& io) { io(10'000, self.serial); }
  bool operator==(const WriteTxnMarkersRequest&) const = default;
};

}  // namespace faultline::wire
