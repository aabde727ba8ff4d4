#pragma once

#include <deque>

#include "core/client/consumer/assigned_partitions.hpp"
#include "core/client/consumer/membership.hpp"
#include "core/runtime/scope.hpp"
#include "core/wire/messages/offset_commit.hpp"

namespace faultline::client {

/// Sends commits one at a time, so that a retry never overtakes a later commit. Each goes out under
/// the generation in which it was made or not at all, since its partitions may have a new owner.
class Committer {
 public:
  Committer(ConsumerContext& context, AssignedPartitions& partitions, CoordinatorLink& coordinator,
            Membership& membership);

  /// From now on a commit needs a place in the group.
  void require_membership() { as_member_ = true; }

  void commit(std::vector<PartitionPosition> offsets, Callback<wire::ErrorCode> done);
  /// Commits the positions before partitions are given up, if commits are automatic.
  void auto_commit_before_release();
  /// The periodic commit happens only while `polling`, when the application has finished with the
  /// records that it was given.
  void advance(bool polling);

  /// How many commits have been asked for, and how many of those have ended.
  std::int64_t begun() const { return ended_ + std::ssize(queue_); }
  std::int64_t ended() const { return ended_; }

 private:
  struct Commit {
    std::vector<PartitionPosition> offsets;
    MemberIdentity sender;
    Instant deadline;
    /// A periodic commit is not retried: the next one has newer offsets.
    bool periodic = false;
    Callback<wire::ErrorCode> done;
    int failures = 0;
    Instant not_before = Instant::min();
  };

  bool automatic() const;
  Commit& enqueue(std::vector<PartitionPosition> offsets);
  /// How the commit ends without a further request, if it does.
  std::optional<wire::ErrorCode> local_outcome(const Commit& commit);
  void send(const Commit& commit);
  void on_response(const Result<wire::OffsetCommitResponse>& response);
  wire::ErrorCode read_response(const wire::OffsetCommitResponse& response);
  void finish(wire::ErrorCode error);

  ConsumerContext& context_;
  AssignedPartitions& partitions_;
  CoordinatorLink& coordinator_;
  Membership& membership_;
  bool as_member_ = false;
  std::deque<Commit> queue_;
  std::int64_t ended_ = 0;
  Instant next_periodic_;
  Handle request_;
  Scope answers_;
};

}  // namespace faultline::client
