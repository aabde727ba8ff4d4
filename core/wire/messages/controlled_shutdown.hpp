#pragma once

#include "core/wire/cluster.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct ControlledShutdownResponse {
  ErrorCode error_code = ErrorCode::none;
  /// Replicated partitions that the broker still leads, for want of another replica in sync.
  std::int32_t partitions_left = 0;

  static void fields(auto& self, auto& io) { io(self.error_code, self.partitions_left); }
};

/// From a broker that is about to stop, to the controller.
struct ControlledShutdownRequest {
  static constexpr Api api = internal_api(2);
  using Response = ControlledShutdownResponse;

  BrokerId broker;
  BrokerEpoch broker_epoch;

  static void fields(auto& self, auto& io) { io(self.broker, self.broker_epoch); }
};

}  // namespace faultline::wire
