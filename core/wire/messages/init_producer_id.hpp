#pragma once

#include <optional>
#include <string>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct InitProducerIdResponse {
  Millis throttle_time_ms{};
  ErrorCode error_code = ErrorCode::none;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;

  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms, self.error_code, self.producer_id, self.producer_epoch);
  }
  bool operator==(const InitProducerIdResponse&) const = default;
};

struct InitProducerIdRequest {
  static constexpr Api api{
      .key = ApiKey::init_producer_id, .min_version = 0, .max_version = 4, .first_flexible = 2};
  using Response = InitProducerIdResponse;

  std::optional<std::string> transactional_id;
  Millis transaction_timeout_ms = Millis::max();
  ProducerId producer_id;
  ProducerEpoch producer_epoch;

  static void fields(auto& self, auto& io) {
    io(self.transactional_id, self.transaction_timeout_ms);
    if (io.since(3)) io(self.producer_id, self.producer_epoch);
  }
  bool operator==(const InitProducerIdRequest&) const = default;
};

}  // namespace faultline::wire
