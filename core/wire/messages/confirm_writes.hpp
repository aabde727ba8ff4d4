#pragma once

#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/cluster.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct ConfirmWritesResponse {
  LeaderEpoch coordinator_epoch;
  /// For each write, in order.
  std::vector<ErrorCode> errors;

  static void fields(auto& self, auto& io) { io(self.coordinator_epoch, self.errors); }
  bool operator==(const ConfirmWritesResponse&) const = default;
};

/// From a leader to a transaction's coordinator: are these partitions in the open transaction? It
/// stands for Kafka's AddPartitionsToTxn with `verify_only` (KIP-890).
struct ConfirmWritesRequest {
  static constexpr Api api = internal_api(10);
  using Response = ConfirmWritesResponse;

  struct Write {
    TopicPartition partition;
    ProducerId producer_id;
    ProducerEpoch producer_epoch;

    static void fields(auto& self, auto& io) {
      io(self.partition.topic, self.partition.partition, self.producer_id, self.producer_epoch);
    }
    bool operator==(const Write&) const = default;
  };

  std::string transactional_id;
  std::vector<Write> writes;

  static void fields(auto& self, auto& io) { io(self.transactional_id, self.writes); }
  bool operator==(const ConfirmWritesRequest&) const = default;
};

}  // namespace faultline::wire
