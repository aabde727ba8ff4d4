#pragma once

#include "core/wire/cluster.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

/// A leader's wish for a new ISR. The controller raises the partition epoch whether it agrees or
/// not, so a proposal is open exactly until that epoch moves, and a late copy can do nothing.
struct IsrProposal {
  TopicPartition partition;
  Uuid topic_id{};
  PartitionEpoch partition_epoch;
  BrokerIds isr;
  /// The member being added, if any, and the registration under which it caught up (KIP-903).
  BrokerId joiner;
  BrokerEpoch joiner_epoch;

  static void fields(auto& self, auto& io) {
    io(self.partition.topic, self.partition.partition, self.topic_id, self.partition_epoch);
    io(self.isr, self.joiner, self.joiner_epoch);
  }
};

/// Without an error, the proposals are decided. The outcome comes by UpdateCluster.
struct ProposeIsrResponse {
  ErrorCode error_code = ErrorCode::none;

  static void fields(auto& self, auto& io) { io(self.error_code); }
};

/// From a leader to the controller: Kafka's AlterPartition (KIP-497).
struct ProposeIsrRequest {
  static constexpr Api api = internal_api(1);
  using Response = ProposeIsrResponse;

  ControllerEpoch controller_epoch;
  std::vector<IsrProposal> proposals;

  static void fields(auto& self, auto& io) { io(self.controller_epoch, self.proposals); }
};

}  // namespace faultline::wire
