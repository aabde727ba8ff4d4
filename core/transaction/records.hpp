#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/bytes.hpp"
#include "core/runtime/events/transaction.hpp"
#include "core/wire/api.hpp"

/// The records of __transaction_state, in Kafka's own format.
namespace faultline::transaction {

/// One instance of a producer. The default is none.
struct Identity {
  ProducerId id;
  ProducerEpoch epoch;

  static void fields(auto& self, auto& io) { io(self.id, self.epoch); }
  bool operator==(const Identity&) const = default;
};

/// All that is known of a transactional id.
struct Status {
  Identity producer;
  wire::Millis timeout{};
  TransactionState state = TransactionState::empty;
  /// Sorted.
  std::vector<TopicPartition> partitions;
  WallTime update_time;
  /// Of the latest transaction of this instance.
  WallTime start_time = wire::no_timestamp;
  /// Who asked for the latest epoch, and may ask again if the answer was lost (KIP-360).
  std::optional<Identity> bumped_from;

  bool operator==(const Status&) const = default;
};

struct StateRecord {
  std::string transactional_id;
  /// None is a tombstone.
  std::optional<Status> value;

  bool operator==(const StateRecord&) const = default;
};

Bytes encode_key(const std::string& transactional_id);
Bytes encode_value(const Status& status);

/// None if it is malformed, or of an unknown kind.
std::optional<StateRecord> decode_record(ByteView key, std::optional<ByteView> value);

}  // namespace faultline::transaction
