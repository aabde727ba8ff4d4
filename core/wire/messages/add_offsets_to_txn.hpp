#pragma once

#include <string>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct AddOffsetsToTxnResponse {
  Millis throttle_time_ms{};
  ErrorCode error_code = ErrorCode::none;

  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.error_code); }
  bool operator==(const AddOffsetsToTxnResponse&) const = default;
};

struct AddOffsetsToTxnRequest {
  static constexpr Api api{
      .key = ApiKey::add_offsets_to_txn, .min_version = 0, .max_version = 3, .first_flexible = 3};
  using Response = AddOffsetsToTxnResponse;

  std::string transactional_id;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;
  std::string group_id;

  static void fields(auto& self, auto& io) {
    io(self.transactional_id, self.producer_id, self.producer_epoch, self.group_id);
  }
  bool operator==(const AddOffsetsToTxnRequest&) const = default;
};

}  // namespace faultline::wire
