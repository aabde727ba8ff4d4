#pragma once

#include <deque>

#include "core/client/producer/accumulator.hpp"
#include "core/client/producer/sender.hpp"
#include "core/wire/messages/init_producer_id.hpp"

namespace faultline::client {

/// Writes records as the Java client does, but never blocks: where that would wait for up to
/// max.block.ms, send() turns the record away, and the listener hears when to offer it again.
///
/// Destroying a producer is a crash: what it holds gets no outcome.
class Producer {
 public:
  /// `listener` has to outlive the producer.
  Producer(Runtime& runtime, ProducerSettings settings, ProducerListener& listener);
  Producer(const Producer&) = delete;

  /// Fetches a topic's metadata ahead of its first record.
  void prepare(const std::string& topic) { cluster_.track(topic); }
  /// Whether it has its id, if it needs one, and a leader for each partition of its topics.
  bool ready() const;

  /// The error is that of a record that can never be sent, such as MESSAGE_TOO_LARGE.
  Result<Admission, wire::ErrorCode> send(ProducerRecord record);

  /// Stops lingering, and answers once the records accepted so far have had their outcomes. The
  /// callback may destroy the producer.
  Handle flush(Callback<> done);
  /// A flush after which nothing may be sent, and which fails what is left after `timeout`.
  Handle close(Duration timeout, Callback<> done);

 private:
  struct Flush {
    Instant asked_at;
    Callback<> done;
  };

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
