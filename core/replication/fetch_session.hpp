#pragma once

#include <map>
#include <vector>

#include "core/replication/replica.hpp"

namespace faultline::replication {

class Replicas;

/// The serving side of the fetches on one connection: the partitions asked for, the request that
/// waits for records, and between requests the fetch session (KIP-227), if the client wants one.
/// A fetch costs in proportion to the partitions that have news, not to those in the session.
///
/// A session ends with its connection, as clients assume anyway, so there is no cache to evict.
class FetchSession {
 public:
  FetchSession(Runtime& runtime, Replicas& replicas, std::int32_t max_bytes);
  FetchSession(const FetchSession&) = delete;

  /// Which replicas may serve a request.
  enum class Source { leader, nearest };

  /// One request at a time. `reply` may run inside the call.
  void serve(const wire::FetchRequest& request, Source source, Callback<wire::FetchResponse> reply);

 private:
  struct Entry final : ReplicaWatcher {
    explicit Entry(FetchSession& owner) : session(owner) {}
    void on_change(Change change) override;

    FetchSession& session;
    const TopicPartition* name = nullptr;
    wire::FetchRequest::Partition wanted;
    /// Set while the replica serves, `wanted` has passed its checks, and this watches it.
    Replica* replica = nullptr;
    /// Otherwise, what to answer: an error, where the logs part, or whom to ask.
    wire::FetchResponse::Partition refusal;
    Offset told_high_watermark;
    Offset told_log_start;
    /// Whether it is in `news_`.
    bool has_news = false;
    bool prefetched = false;
  };

  wire::ErrorCode open_or_continue(const wire::FetchRequest& request);
  void forget(const std::vector<wire::FetchRequest::ForgottenTopic>& topics);
  void check(Entry& entry);
  /// Only for Defect::unfenced_fetch: a fetch from another epoch goes on as if it named none.
  void drop_other_epochs(Entry& entry);
  void add_news(Entry& entry);

  Result<Replica*, wire::ErrorCode> replica_for(const Entry& entry);
  std::optional<wire::FetchResponse::Partition> turn_away(Replica& replica, const Entry& entry);

  /// All that it has yet to be served.
  log::Range range_of(const Entry& entry) const;
  bool throttled(const Entry& entry) const;
  bool held_back(const Entry& entry) const;
  bool follower_needs_word(const Entry& entry) const;
  bool worth_answering();
  void answer();
  bool start_cold_read();
  wire::FetchResponse::Partition read(Entry& entry, std::size_t& bytes_read);
  /// Returns whether `answer` tells the client anything new.
  static bool take_note(Entry& entry, const wire::FetchResponse::Partition& answer);

  Runtime& runtime_;
  Replicas& replicas_;
  std::int32_t broker_max_bytes_;

  std::int32_t id_ = wire::no_fetch_session;
  std::int32_t next_epoch_ = wire::initial_fetch_session_epoch;
  BrokerId follower_;
  BrokerEpoch follower_epoch_;
  std::map<TopicPartition, Entry> entries_;
  /// The entries that the next answer has to look at, those served longest ago first.
  std::vector<Entry*> news_;

  // The request that waits.
  Callback<wire::FetchResponse> reply_;
  bool incremental_ = false;
  Source source_ = Source::leader;
  IsolationLevel isolation_ = IsolationLevel::read_uncommitted;
  std::string rack_;
  std::size_t min_bytes_ = 0;
  std::size_t max_bytes_ = 0;
  Timer max_wait_;
  Handle wake_;
  Handle cold_read_;
};

}  // namespace faultline::replication
