#include "core/transaction/transaction.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <set>

namespace faultline::transaction {
namespace {

using State = TransactionState;
using wire::ErrorCode;

/// Three instances of one producer that do anything in any order, while writes are refused and the
/// coordinator fails over. It keeps its own account of what the partitions hold.
class RivalInstances {
 public:
  explicit RivalInstances(std::int16_t first_epoch)
      : transaction_(Status{{ProducerId(0), ProducerEpoch(first_epoch)}, 1min}) {}

  void step(std::uint8_t kind, std::uint8_t choice) {
    Identity& caller = instances_[choice % instances_.size()];
    const TopicPartition partition{"orders", choice / 4 % 3};
    const bool was_changing = transaction_.changing();
    const std::optional<Status> proposal = transaction_.proposal();
    ErrorCode error = ErrorCode::none;
    switch (kind % 16) {
      case 0: error = initialize(caller, std::nullopt); break;
      case 1: error = initialize(caller, caller); break;
      case 2: error = transaction_.end(caller, choice < 128, {}); break;
      case 3:
      case 4: error = transaction_.add(caller, {&partition, 1}, {}); break;
      case 5:
      case 6: return write(caller, partition);
      case 7: return choice < 64 ? fail_over() : withdraw();
      case 8: return move_on();
      default: return store();
    }
    if (was_changing) RC_ASSERT(transaction_.changing() && (proposal == transaction_.proposal()));
    const bool refused = error != ErrorCode::none && error != ErrorCode::concurrent_transactions;
    if (refused) RC_ASSERT(transaction_.changing() == was_changing);
  }

  /// Left alone, it ends every transaction and forgets the id.
  void check_that_it_comes_to_rest() {
    for (int steps = 0; steps < 4; ++steps) {
      store();
      move_on();
    }
    RC_ASSERT(!transaction_.status().has_value());
    RC_ASSERT(written_.empty());
  }

 private:
  ErrorCode initialize(Identity& instance, std::optional<Identity> from) {
    last_id_ = last_id_.next();
    const ErrorCode error = transaction_.initialize(from, 1min, last_id_, {});
    if (error != ErrorCode::none) return error;
    const bool is_new = transaction_.changing();
    store();
    instance = transaction_.status()->producer;
    RC_ASSERT(instance.epoch.valid() && instance.epoch.value < INT16_MAX);
    if (is_new) RC_ASSERT(given_.emplace(instance.id, instance.epoch).second);
    if (is_new) RC_ASSERT(written_.empty());
    return error;
  }

  void write(Identity caller, const TopicPartition& partition) {
    if (transaction_.confirm(caller, partition) != ErrorCode::none) return;
    RC_ASSERT(std::pair(caller.id, caller.epoch) == *given_.rbegin());
    written_.insert(partition);
  }

  void move_on() {
    if (transaction_.changing() || !transaction_.status()) return;
    if (is_prepared(transaction_.status()->state)) {
      for (const TopicPartition& marked : transaction_.status()->partitions) written_.erase(marked);
      RC_ASSERT(written_.empty());
    }
    transaction_.move_on({});
  }

  void store() {
    if (!transaction_.changing()) return;
    const auto before = transaction_.status();
    transaction_.stored();
    const auto& after = transaction_.status();
    if (!before || !is_prepared(before->state)) return;
    const bool commit = before->state == State::prepare_commit;
    RC_ASSERT(after.has_value());
    RC_ASSERT(after->state == (commit ? State::complete_commit : State::complete_abort));
  }

  void withdraw() {
    if (transaction_.changing()) transaction_.withdraw();
  }

  void fail_over() {
    if (!transaction_.status()) return withdraw();
    const Bytes value = encode_value(*transaction_.status());
    const auto loaded = decode_record(encode_key("tx").view(), value.view());
    RC_ASSERT(loaded.value().value.value() == *transaction_.status());
    transaction_ = Transaction(loaded->value);
  }

  Transaction transaction_;
  std::array<Identity, 3> instances_;
  ProducerId last_id_{0};
  std::set<std::pair<ProducerId, ProducerEpoch>> given_;
  /// The partitions with records that no marker follows.
  std::set<TopicPartition> written_;
};

RC_GTEST_PROP(TransactionModel, EveryConfirmedWriteGetsAMarkerAndNoDecisionIsReversed, ()) {
  RivalInstances instances(*rc::gen::element<std::int16_t>(0, INT16_MAX - 3));
  const auto any_byte = rc::gen::resize(100, rc::gen::arbitrary<std::uint8_t>());
  const auto steps =
      *rc::gen::scale(10, rc::gen::container<std::vector<std::pair<std::uint8_t, std::uint8_t>>>(
                              rc::gen::pair(any_byte, any_byte)));
  for (const auto& [kind, choice] : steps) instances.step(kind, choice);
  instances.check_that_it_comes_to_rest();
}

}  // namespace
}  // namespace faultline::transaction
