#pragma once

#include <boost/intrusive/list.hpp>

#include <functional>
#include <optional>
#include <vector>

#include "core/log/log.hpp"
#include "core/replication/cluster_image.hpp"
#include "core/replication/leadership.hpp"
#include "core/replication/throttle.hpp"
#include "core/runtime/timer.hpp"
#include "core/settings/broker_settings.hpp"
#include "core/wire/messages/fetch.hpp"
#include "core/wire/messages/propose_isr.hpp"

namespace faultline::replication {

class Replica;

enum class Acks : std::int16_t { all = -1, none = 0, leader = 1 };

/// Hears when what a fetch of a replica would return may have changed.
class ReplicaWatcher : public boost::intrusive::list_base_hook<
                           boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  enum class Change { appended, committed, trimmed, role };

  virtual ~ReplicaWatcher() = default;
  /// Must not call back into the replica. After Change::role the watch is over, and the replica
  /// may be gone.
  virtual void on_change(Change change) = 0;
};

/// What all of a broker's replicas share.
struct ReplicaContext {
  Runtime& runtime;
  const BrokerSettings& settings;
  const ClusterImage& cluster;
  Throttle& leader_throttle;
  Throttle& follower_throttle;
  /// The replica has a new proposal for the controller.
  std::function<void(Replica&)> on_proposal;
};

/// This broker's copy of one partition: its log, its role, and its high watermark.
class Replica {
 public:
  Replica(const ReplicaContext& context, log::Log& log, const Uuid& topic_id);
  Replica(const Replica&) = delete;
  ~Replica() { log_.on_flushed({}); }

  const TopicPartition& name() const { return log_.partition(); }
  const Uuid& topic_id() const { return topic_id_; }
  log::Log& log() { return log_; }
  const log::Log& log() const { return log_; }
  bool leads() const { return leadership_.has_value(); }
  BrokerId leader() const { return leader_; }
  LeaderEpoch leader_epoch() const { return leader_epoch_; }
  Offset high_watermark() const { return high_watermark_; }
  /// Where the first transaction starts that is still open at the watermark, or the watermark.
  Offset last_stable_offset() const;
  /// How far a consumer may read.
  Offset readable_end(IsolationLevel isolation) const;
  wire::LogEnd log_end() const;

  /// Takes the controller's word. Returns whether a new leader epoch began.
  bool update(const wire::PartitionState& state, std::int32_t min_isr);
  /// Whether the topic's leader. and follower.replication.throttled.replicas name this replica.
  void set_throttled(bool as_leader, bool as_follower);
  void watch(ReplicaWatcher& watcher) { watchers_.push_back(watcher); }
  /// Ends its role, for a replica that is about to go.
  void resign();
  /// Call it when the list of brokers has changed.
  void review_isr();
  std::optional<wire::IsrProposal> open_proposal() const;

  /// Why a request for the leader cannot be served here. A valid `epoch` has to be the current one
  /// (KIP-320).
  wire::ErrorCode check_leader(LeaderEpoch epoch) const;
  /// The same for a request that a follower in the ISR may serve as well.
  wire::ErrorCode check_in_sync(LeaderEpoch epoch) const;

  // Only while it leads.

  Result<log::Appended, wire::ErrorCode> append(Payload records, Acks acks,
                                                log::Origin origin = log::Origin::client);
  /// Ends a transaction. It is a write with acks=all.
  Result<log::Appended, wire::ErrorCode> append_marker(const wire::Marker& marker);
  /// Waits until the records below `end` may be acknowledged.
  Handle await(Offset end, Acks acks, Callback<wire::ErrorCode> done);
  /// False until the watermark has reached the epoch's start: before that it can be lower than one
  /// that an earlier leader has shown (KIP-207).
  bool watermark_is_current() const;
  /// Waits for watermark_is_current().
  Handle await_current_watermark(Callback<wire::ErrorCode> done);
  void on_follower_fetch(BrokerId follower, BrokerEpoch epoch,
                         const wire::FetchRequest::Partition& wanted);
  bool throttles(BrokerId follower) const;
  /// The follower to send a consumer in `rack` to, or none if it is best served here.
  BrokerId replica_near(std::string_view rack, Offset offset) const;

  /// Raises the log's start, and gives the offset to wait for.
  Result<Offset, wire::ErrorCode> delete_records_before(Offset offset);
  /// The lowest start among the live replicas.
  Offset low_watermark() const;
  Handle await_low_watermark(Offset offset, Callback<wire::ErrorCode> done);

  // Only while it follows.

  /// Applies the leader's answer to a fetch from the log's end. An error is worth a pause.
  [[nodiscard]] wire::ErrorCode follow(wire::FetchResponse::Partition fetched);
  /// As the leader last gave it. None until then.
  Offset leaders_high_watermark() const { return leaders_high_watermark_; }
  /// Whether its fetches count against the follower throttle now.
  bool is_throttled() const;

 private:
  enum class Need { flushed, committed, committed_by_enough, deleted };

  struct Waiter {
    Offset end;
    Need need;
    Callback<wire::ErrorCode> done;
  };

  void take_lead(const wire::PartitionState& state);
  void begin_epoch(const wire::PartitionState& state);
  template <class Write>
  Result<log::Appended, wire::ErrorCode> append_with(Acks acks, Write write);
  void end_watches();
  void check_lag();
  void watch_followers();
  void watch_for_lag();
  void advance_high_watermark();
  void set_high_watermark(Offset offset);
  void truncate_at_divergence(const wire::FetchResponse::EpochEndOffset& leaders);

  Handle wait(Waiter waiter);
  bool satisfied(const Waiter& waiter) const;
  void settle_soon();
  void settle();
  void release_waiters();
  void notify(ReplicaWatcher::Change change);

  const ReplicaContext& context_;
  log::Log& log_;
  Uuid topic_id_;
  BrokerId leader_;
  LeaderEpoch leader_epoch_;
  PartitionEpoch partition_epoch_;
  std::size_t min_isr_ = 1;
  Offset high_watermark_;
  Offset leaders_high_watermark_;
  bool in_sync_ = false;
  bool throttled_as_leader_ = false;
  bool throttled_as_follower_ = false;

  std::optional<Leadership> leadership_;
  std::vector<Waiter> waiters_;
  bool awaits_deletion_ = false;
  Handle settling_;
  Timer lag_check_;
  boost::intrusive::list<ReplicaWatcher, boost::intrusive::constant_time_size<false>> watchers_;
};

}  // namespace faultline::replication
