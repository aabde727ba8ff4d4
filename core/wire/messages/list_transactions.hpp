#pragma once

#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct ListTransactionsResponse {
  struct Transaction {
    std::string transactional_id;
    ProducerId producer_id;
    std::string transaction_state;

    static void fields(auto& self, auto& io) {
      io(self.transactional_id, self.producer_id, self.transaction_state);
    }
    bool operator==(const Transaction&) const = default;
  };

  Millis throttle_time_ms{};
  ErrorCode error_code = ErrorCode::none;
  std::vector<std::string> unknown_state_filters;
  std::vector<Transaction> transaction_states;

  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms, self.error_code, self.unknown_state_filters, self.transaction_states);
  }
  bool operator==(const ListTransactionsResponse&) const = default;
};

struct ListTransactionsRequest {
  static constexpr Api api{
      .key = ApiKey::list_transactions, .min_version = 0, .max_version = 0, .first_flexible = 0};
  using Response = ListTransactionsResponse;

  /// An empty filter lets everything through.
  std::vector<std::string> state_filters;
  std::vector<ProducerId> producer_id_filters;

  static void fields(auto& self, auto& io) { io(self.state_filters, self.producer_id_filters); }
  bool operator==(const ListTransactionsRequest&) const = default;
};

}  // namespace faultline::wire
