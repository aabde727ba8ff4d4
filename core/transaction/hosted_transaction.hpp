#pragma once

#include <functional>
#include <string>

#include "core/journal/writer.hpp"
#include "core/transaction/marker_sender.hpp"
#include "core/transaction/transaction.hpp"

namespace faultline::transaction {

/// What the transactional ids of one journal partition share.
struct Host {
  Runtime& runtime;
  const BrokerSettings& settings;
  journal::Writer& writer;
  MarkerSender& markers;
  /// The partition's leader epoch, with which markers fence earlier coordinators.
  LeaderEpoch epoch;
  /// Destroys a HostedTransaction that has nothing stored.
  std::function<void(const std::string& id)> forget;
};

/// The shell around one Transaction: it writes the journal, sends the markers and runs the timer.
///
/// A write that fails after it has entered the log may yet be committed, so it is repeated until it
/// succeeds, and the id takes no other change meanwhile. Memory therefore never parts from the log.
class HostedTransaction {
 public:
  HostedTransaction(const Host& host, std::string id, std::optional<Status> loaded);

  const Transaction& transaction() const { return transaction_; }

  /// Calls `request` with the Transaction, and passes its answer on once that holds, which may be
  /// at once. The object may be gone afterwards.
  template <class Request>
  void handle(const Request& request, Callback<wire::ErrorCode> reply) {
    const bool was_changing = transaction_.changing();
    const wire::ErrorCode answer = request(transaction_);
    if (was_changing || !transaction_.changing()) return conclude(answer, std::move(reply));
    answer_ = answer;
    reply_ = std::move(reply);
    write();
  }

  /// The host has a new epoch.
  void on_reelected();

 private:
  Instant now() const { return host_.runtime.clock().now(); }
  void resume();
  void write();
  void on_written(journal::Outcome outcome);
  void on_stored(std::optional<TransactionState> before);
  void on_timer();
  void set_deadline(Duration elapsed);
  void send_markers();
  void report() const;
  void conclude(wire::ErrorCode answer, Callback<wire::ErrorCode> reply);

  const Host& host_;
  std::string id_;
  Transaction transaction_;

  wire::ErrorCode answer_ = wire::ErrorCode::none;
  Callback<wire::ErrorCode> reply_;
  bool proposal_in_log_ = false;
  int failures_ = 0;

  /// When it moves on by itself. None while it waits for markers.
  std::optional<Instant> deadline_;
  Handle markers_;
  Timer timer_;
};

}  // namespace faultline::transaction
