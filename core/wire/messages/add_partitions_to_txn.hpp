#pragma once

#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"
#include "core/wire/messages/offset_commit.hpp"
#include "core/wire/messages/topic_partitions.hpp"

namespace faultline::wire {

struct AddPartitionsToTxnResponse {
  using Topic = OffsetCommitResponse::Topic;

  Millis throttle_time_ms{};
  std::vector<Topic> results;

  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.results); }
  bool operator==(const AddPartitionsToTxnResponse&) const = default;
};

struct AddPartitionsToTxnRequest {
  static constexpr Api api{.key = ApiKey::add_partitions_to_txn,
                           .min_version = 0,
                           .max_version = 3,
                           .first_flexible = 3};
  using Response = AddPartitionsToTxnResponse;

  std::string transactional_id;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;
  std::vector<TopicPartitions> topics;

  static void fields(auto& self, auto& io) {
    io(self.transactional_id, self.producer_id, self.producer_epoch, self.topics);
  }
  bool operator==(const AddPartitionsToTxnRequest&) const = default;
};

}  // namespace faultline::wire
