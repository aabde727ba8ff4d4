#pragma once

#include <deque>

#include "core/client/consumer/consumer_types.hpp"
#include "core/client/producer/accumulator.hpp"
#include "core/client/producer/sender.hpp"
#include "core/wire/messages/init_producer_id.hpp"

namespace faultline::client {

class TransactionManager;

/// Writes records as the Java client does, but never blocks: where that would wait for up to
/// max.block.ms, send() turns the record away, and the listener hears when to offer it again.
///
/// Destroying a producer is a crash: what it holds gets no outcome.
class Producer {
 public:
  /// `listener` has to outlive the producer.
  Producer(Runtime& runtime, ProducerSettings settings, ProducerListener& listener);
  Producer(const Producer&) = delete;
  ~Producer();

  /// Fetches a topic's metadata ahead of its first record.
  void prepare(const std::string& topic) { cluster_.track(topic); }
  /// Whether it has its id, if it needs one, and a leader for each partition of its topics.
  bool ready() const;

  /// The error is that of a record that can never be sent, such as MESSAGE_TOO_LARGE. With a
  /// transactional.id, it is INVALID_TXN_STATE outside a transaction, and a record that fails,
  /// here or later, spoils its transaction.
  Result<Admission, wire::ErrorCode> send(ProducerRecord record);

  /// Stops lingering, and answers once the records accepted so far have had their outcomes. The
  /// callback may destroy the producer.
  Handle flush(Callback<> done);
  /// A flush after which nothing may be sent, and which fails what is left after `timeout`. It
  /// does not end a transaction.
  Handle close(Duration timeout, Callback<> done);

  // With a transactional.id. One call at a time, and one that is out of turn gets
  // INVALID_TXN_STATE. A call retries for max.block.ms, then answers REQUEST_TIMED_OUT while its
  // work goes on. After any error remedy() says what is next. A callback may destroy the producer.

  /// Fences earlier producers with this id, and waits until their transaction has ended.
  Handle init_transactions(Callback<wire::ErrorCode> done);
  wire::ErrorCode begin_transaction();
  /// The offsets count as committed by `group` if and when the transaction commits.
  Handle send_offsets(std::vector<PartitionPosition> offsets, GroupMetadata group,
                      Callback<wire::ErrorCode> done);
  /// Flushes, then answers once the decision is stored. Readers see the records a little later.
  /// If the remedy is abort, the transaction has not committed; if give_up, it may have.
  Handle commit_transaction(Callback<wire::ErrorCode> done);
  /// Records that have no outcome yet fail with TRANSACTION_ABORTABLE.
  Handle abort_transaction(Callback<wire::ErrorCode> done);
  Remedy remedy() const;

 private:
  struct Flush {
    Instant asked_at;
    Callback<> done;
  };

  TransactionManager& transactions() const;
  void on_cluster_change();
  void ask_for_id();
  void on_id(const Result<wire::InitProducerIdResponse>& response);

  void expire();
  void give_up(Instant cutoff, wire::ErrorCode error);
  /// Tells the listener and the flushes what has finished. The producer may be gone afterwards.
  void report();
  void update_lingering();

  Runtime& runtime_;
  ProducerSettings settings_;
  ProducerListener& listener_;
  ClusterView cluster_;
  Accumulator accumulator_;
  Sender sender_;
  /// Null without a transactional.id.
  std::unique_ptr<TransactionManager> transactions_;

  Handle id_request_;
  Retry id_retry_;
  Timer expiry_;
  bool out_of_memory_ = false;
  bool closed_ = false;
  std::deque<Flush> flushes_;
  Scope scope_;
  Lifeline lifeline_;
};

}  // namespace faultline::client
