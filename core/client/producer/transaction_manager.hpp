#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/client/consumer/consumer_types.hpp"
#include "core/client/coordinator_link.hpp"
#include "core/client/producer/accumulator.hpp"
#include "core/client/producer/sender.hpp"

namespace faultline::client {

/// A transactional producer's dealings with its coordinators. Calls and responses only change
/// state; advance() then starts whatever that calls for, one request at a time.
///
/// A request that got no answer may still arrive, and nothing in it says which transaction it was
/// for. So a transaction that had one, or a batch that failed, is the last of its epoch.
class TransactionManager {
 public:
  using Done = Callback<wire::ErrorCode>;

  /// All that it is given has to outlive it. `fail_records` gives every record that has no outcome
  /// TRANSACTION_ABORTABLE, and must not call back.
  TransactionManager(Runtime& runtime, const ProducerSettings& settings, ClusterView& cluster,
                     const Accumulator& accumulator, Sender& sender,
                     std::function<void()> fail_records);

  Handle init(Done done);
  wire::ErrorCode begin();
  Handle send_offsets(std::vector<PartitionPosition> offsets, GroupMetadata group, Done done);
  Handle commit(Done done);
  Handle abort(Done done);
  Remedy remedy() const;

  bool initialized() const { return phase_ != Phase::uninitialized; }
  bool committing() const { return call_ == Call::commit && !result_; }
  /// Why no record may be sent now.
  wire::ErrorCode check_send() const;
  /// A batch has been started in `queue`.
  void use(PartitionQueue& queue);
  /// A record or a batch has had its outcome.
  void on_outcome(wire::ErrorCode error);

 private:
  enum class Phase { uninitialized, between, open };
  enum class Call { none, init, send_offsets, commit, abort };

  struct Offsets {
    std::vector<PartitionPosition> positions;
    GroupMetadata group;
    bool group_added = false;
  };

  Handle start(Call call, bool in_turn, Done done);
  Handle answer_soon(wire::ErrorCode error, Done done);
  void fail(wire::ErrorCode error);
  void give_up(wire::ErrorCode error);

  void wake();
  void advance();
  void advance_call();
  /// Whether only EndTxn is left to do.
  bool is_decided() const;
  void leave_transaction();

  /// Sends `request` if `to` is ready. `on_answer` gets any answer but an error that is retried.
  template <class Request, class OnAnswer>
  void ask(CoordinatorLink& to, const Request& request, OnAnswer on_answer);
  void retry_later(wire::ErrorCode error);
  void ask_for_epoch();
  void add_partitions();
  void add_group();
  void commit_offsets();
  void end_transaction();

  Runtime& runtime_;
  const ProducerSettings& settings_;
  ClusterView& cluster_;
  const Accumulator& accumulator_;
  Sender& sender_;
  std::function<void()> fail_records_;
  CoordinatorLink coordinator_;
  std::optional<CoordinatorLink> group_coordinator_;

  Phase phase_ = Phase::uninitialized;
  ProducerId id_;
  ProducerEpoch epoch_;
  bool needs_epoch_ = false;
  wire::ErrorCode fatal_ = wire::ErrorCode::none;

  // Of the open transaction.
  std::vector<PartitionQueue*> enlisted_;
  std::vector<PartitionQueue*> to_enlist_;
  std::optional<Offsets> offsets_;
  /// The coordinator may know of it.
  bool announced_ = false;
  bool last_of_epoch_ = false;
  wire::ErrorCode spoiled_by_ = wire::ErrorCode::none;

  /// A call lasts until the application has had its result, through any time-outs.
  Call call_ = Call::none;
  Done done_;
  std::optional<wire::ErrorCode> result_;
  Timer call_timeout_;

  Handle request_;
  int failures_ = 0;
  Timer pause_;
  Handle waking_;
};

}  // namespace faultline::client
