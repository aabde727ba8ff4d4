#pragma once

#include <boost/intrusive/list.hpp>

#include <functional>
#include <optional>
#include <vector>

#include "core/log/log.hpp"
#include "core/replication/cluster_image.hpp"
#include "core/replication/leadership.hpp"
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
  enum class Change { appended, committed, role };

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
  wire::LogEnd log_end() const;

  /// Takes the controller's word. Returns whether a new leader epoch began.
  bool update(const wire::PartitionState& state, std::int32_t min_isr);
  /// Ends its role, for a replica that is about to go.
  void resign();
  /// Call it when the list of brokers has changed.
  void review_isr();
  std::optional<wire::IsrProposal> open_proposal() const;

  /// Why a request for the leader cannot be served here. A valid `epoch` has to be the current one
  /// (KIP-320).
  wire::ErrorCode check_leader(LeaderEpoch epoch) const;

  // Only while it leads.

  Result<log::Appended, wire::ErrorCode> append(Payload records, Acks acks);
  /// Waits until the records below `end` may be acknowledged.
  Handle await(Offset end, Acks acks, Callback<wire::ErrorCode> done);
  /// False until the watermark has reached the epoch's start: before that it can be lower than one
  /// that an earlier leader has shown (KIP-207).
  bool watermark_is_current() const;
  /// Waits for watermark_is_current().
  Handle await_current_watermark(Callback<wire::ErrorCode> done);
  void on_follower_fetch(BrokerId follower, BrokerEpoch epoch, Offset end);
  void watch(ReplicaWatcher& watcher) { watchers_.push_back(watcher); }

  // Only while it follows.

  /// Applies the leader's answer to a fetch from the log's end. An error is worth a pause.
  [[nodiscard]] wire::ErrorCode follow(wire::FetchResponse::Partition fetched);

 private:
  enum class Need { flushed, committed, committed_by_enough };

  struct Waiter {
    Offset end;
    Need need;
    Callback<wire::ErrorCode> done;
  };

  void take_lead(const wire::PartitionState& state);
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

  std::optional<Leadership> leadership_;
  std::vector<Waiter> waiters_;
  Handle settling_;
  Timer lag_check_;
  boost::intrusive::list<ReplicaWatcher, boost::intrusive::constant_time_size<false>> watchers_;
};

}  // namespace faultline::replication
