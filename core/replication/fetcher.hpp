#pragma once

#include <map>
#include <vector>

#include "core/client/broker_connection.hpp"
#include "core/replication/replica.hpp"

namespace faultline::replication {

/// Keeps the replicas that follow one leader up to date, through one fetch session (KIP-227): a
/// request names only the partitions whose position has changed.
class Fetcher {
 public:
  Fetcher(const ReplicaContext& context, BrokerEpoch own_epoch, const Endpoint& leader);

  /// Does nothing for a replica that follows here already.
  void add(Replica& replica);
  void remove(const TopicPartition& partition);
  /// Call it when a log's start has moved, or a replica is no longer throttled.
  void review() { review_wanted_ = true; }
  bool empty() const { return followed_.empty(); }

  void move_to(const Endpoint& leader) { connection_.move_to(leader); }

 private:
  struct Followed {
    Replica* replica = nullptr;
    /// The leader's session does not have its present position, so an answer does not apply.
    bool unannounced = false;
    /// It met an error, and sits out until the pause is over.
    bool resting = false;
    /// The throttle holds it back: the session has its position, but a limit of 0 bytes.
    bool paused = false;
    Offset announced_start;
  };

  void mark_unannounced(Followed& followed);
  void restart_session();
  void fetch_soon();
  void fetch();
  bool wait_for_disk();
  wire::FetchRequest next_request();
  wire::FetchRequest::Partition announce(Followed& followed);
  void renew_announcements();
  /// Returns whether all is well.
  bool on_fetched(Followed& followed, wire::FetchResponse::Partition fetched);
  void on_response(Result<wire::FetchResponse> response);
  void wake_resting();

  Followed* find(const TopicPartition& partition);

  const ReplicaContext& context_;
  BrokerEpoch own_epoch_;
  client::BrokerConnection connection_;
  std::map<TopicPartition, Followed> followed_;
  std::vector<Followed*> unannounced_;
  std::vector<Followed*> paused_;
  std::vector<TopicPartition> to_forget_;
  bool review_wanted_ = false;
  std::int32_t session_id_ = wire::no_fetch_session;
  std::int32_t session_epoch_ = wire::initial_fetch_session_epoch;
  /// A fetch, or the flush before it.
  Handle step_;
  const Followed* flushing_ = nullptr;
  Retry reconnect_;
  Retry rest_;
};

}  // namespace faultline::replication
