#pragma once

#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"
#include "core/wire/messages/topic_partitions.hpp"

namespace faultline::wire {

struct DescribeTransactionsResponse {
  /// With an error, Kafka leaves the numbers at zero.
  struct Transaction {
    ErrorCode error_code = ErrorCode::none;
    std::string transactional_id;
    std::string transaction_state;
    Millis transaction_timeout_ms{};
    WallTime transaction_start_time_ms;
    ProducerId producer_id{0};
    ProducerEpoch producer_epoch{0};
    std::vector<TopicPartitions> topics;

    static void fields(auto& self, auto& io) {
      io(self.error_code, self.transactional_id, self.transaction_state);
      io(self.transaction_timeout_ms, self.transaction_start_time_ms);
      io(self.producer_id, self.producer_epoch, self.topics);
    }
    bool operator==(const Transaction&) const = default;
  };

  Millis throttle_time_ms{};
  std::vector<Transaction> transaction_states;

  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.transaction_states); }
  bool operator==(const DescribeTransactionsResponse&) const = default;
};

struct DescribeTransactionsRequest {
  static constexpr Api api{.key = ApiKey::describe_transactions,
                           .min_version = 0,
                           .max_version = 0,
                           .first_flexible = 0};
  using Response = DescribeTransactionsResponse;

  std::vector<std::string> transactional_ids;

  static void fields(auto& self, auto& io) { io(self.transactional_ids); }
  bool operator==(const DescribeTransactionsRequest&) const = default;
};

}  // namespace faultline::wire
