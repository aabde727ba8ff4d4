#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "core/runtime/ids.hpp"

namespace faultline {

/// The values are those stored in __transaction_state.
enum class TransactionState : std::int8_t {
  empty = 0,
  ongoing = 1,
  prepare_commit = 2,
  prepare_abort = 3,
  complete_commit = 4,
  complete_abort = 5,
};

}  // namespace faultline

/// What transaction coordinators do.
namespace faultline::event {

/// A change to a transactional id is committed in __transaction_state, and nobody has been told.
struct TransactionStored {
  BrokerId coordinator;
  const std::string& transactional_id;
  ProducerId producer;
  ProducerEpoch epoch;
  TransactionState state;
};

using TransactionEvents = std::variant<TransactionStored>;

}  // namespace faultline::event
