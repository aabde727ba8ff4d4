#pragma once

#include <optional>
#include <set>

#include "core/client/consumer/assignors.hpp"
#include "core/client/consumer/committer.hpp"

namespace faultline::client {

/// What a subscribed consumer owns: it gives partitions up, joins, and takes what it is assigned,
/// all in step with the application's polls. As the group's leader it also makes the assignment.
///
/// An eager member gives up everything before it joins. A cooperative one reads on, gives up only
/// what its new assignment lacks, and then joins once more so that others can have that.
class Rebalancer {
 public:
  Rebalancer(ConsumerContext& context, AssignedPartitions& partitions, Membership& membership,
             Committer& committer)
      : context_(context),
        partitions_(partitions),
        membership_(membership),
        committer_(committer) {}

  bool subscribed() const { return topics_.has_value(); }
  /// The member as it was when it took up what it owns, or last owned.
  const MemberIdentity& owner() const { return owner_; }
  void subscribe(std::set<std::string> topics);
  /// Asks for a rebalance if this member assigned partitions that have since grown in number.
  void on_cluster_news();
  void advance(bool polling);
  /// Tells the listener that everything goes, and makes the last automatic commit.
  void give_up();

 private:
  using Filter = std::function<bool(const TopicPartition&)>;

  void lead(const wire::JoinGroupResponse& joined);
  void receive(const Bytes& assignment);
  void take_up_assignment();
  void join();
  /// Returns whether there were any.
  bool revoke(const Filter& going);
  void commit_and_wait();
  /// Whether the commits waited for have ended, and the revoked partitions are gone.
  bool finish_revoking();
  void lose_all();
  std::vector<TopicPartition> still_owned(const Filter& filter);

  ConsumerContext& context_;
  AssignedPartitions& partitions_;
  Membership& membership_;
  Committer& committer_;
  std::optional<std::set<std::string>> topics_;
  /// The topics as they were when this member, as leader, last assigned them.
  PartitionCounts assigned_counts_;
  /// Set while the assignor runs.
  std::optional<Instant> assignment_ready_at_;
  std::optional<std::int64_t> awaited_commits_;
  std::optional<std::set<TopicPartition>> next_assignment_;
  /// That of the last assignment. A member whose SyncGroup failed is in a later one, but what it
  /// still owns may have been given to others there, so it must not claim with that.
  Generation assigned_in_;
  MemberIdentity owner_;
  bool revoked_for_join_ = false;
};

}  // namespace faultline::client
