#pragma once

#include <string>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct EndTxnResponse {
  Millis throttle_time_ms{};
  ErrorCode error_code = ErrorCode::none;

  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.error_code); }
  bool operator==(const EndTxnResponse&) const = default;
};

struct EndTxnRequest {
  static constexpr Api api{
      .key = ApiKey::end_txn, .min_version = 0, .max_version = 3, .first_flexible = 3};
  using Response = EndTxnResponse;

  std::string transactional_id;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;
  bool committed = false;

  static void fields(auto& self, auto& io) {
    io(self.transactional_id, self.producer_id, self.producer_epoch, self.committed);
  }
  bool operator==(const EndTxnRequest&) const = default;
};

}  // namespace faultline::wire
