#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/client/consumer/consumer_context.hpp"
#include "core/client/coordinator_link.hpp"
#include "core/wire/messages/join_group.hpp"
#include "core/wire/messages/sync_group.hpp"

namespace faultline::client {

/// A consumer's place in its group: JoinGroup, SyncGroup, Heartbeat and LeaveGroup. It knows
/// nothing of partitions, and never joins unless it is told to.
class Membership {
 public:
  Membership(ConsumerContext& context, CoordinatorLink& coordinator)
      : context_(context), coordinator_(coordinator) {}

  /// Sends heartbeats, and leaves when the application has not polled for too long.
  void advance(bool polling);

  /// Its generation is none from the moment the group may have moved on without this member.
  const MemberIdentity& identity() const { return identity_; }
  bool stable() const { return state_ == State::stable; }
  /// Between JoinGroup and the answer to SyncGroup.
  bool rebalancing() const { return state_ == State::joining || state_ == State::assigning; }

  void request_rejoin(std::string_view reason);
  bool should_join() const;
  /// For use in advance(): whether join() may be called now.
  bool can_join();
  void join(std::vector<wire::JoinGroupRequest::Protocol> protocols);

  /// Set while the group waits for this member, its leader, to call sync().
  const wire::JoinGroupResponse* leading() const;
  void sync(std::vector<wire::SyncGroupRequest::Assignment> assignments);
  /// Once for each rebalance that has ended.
  std::optional<Bytes> take_assignment() { return std::exchange(assignment_, std::nullopt); }

  /// Acts on the error of a heartbeat or a commit that was sent as `sender`.
  void on_error(const MemberIdentity& sender, wire::ErrorCode error);
  /// Stays out of the group from now on, and tells the application.
  void refuse(wire::ErrorCode error);

  /// Tells the coordinator, if it is known and the member is not static.
  void leave(std::string_view reason);
  bool leaving() const { return leave_.pending(); }

 private:
  enum class State { out, joining, assigning, stable, refused };

  /// From the answer to JoinGroup on, except while SyncGroup blocks the connection.
  bool sends_heartbeats() const { return stable() || state_ == State::assigning; }
  void on_joined(Result<wire::JoinGroupResponse> response);
  void on_rebalance_failed(wire::ErrorCode error);
  void send_heartbeat();
  void drop_out(wire::ErrorCode cause);
  Duration rebalance_request_timeout() const;

  ConsumerContext& context_;
  CoordinatorLink& coordinator_;
  State state_ = State::out;
  MemberIdentity identity_;
  bool rejoin_requested_ = false;
  wire::JoinGroupResponse joined_;
  std::optional<Bytes> assignment_;

  Instant next_join_ = Instant::min();
  Instant next_heartbeat_;
  Instant poll_deadline_;
  Handle rebalance_;
  Handle heartbeat_;
  Handle leave_;
};

}  // namespace faultline::client
