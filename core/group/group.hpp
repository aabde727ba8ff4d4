#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <utility>
#include <variant>

#include "core/group/records.hpp"
#include "core/group/request_context.hpp"
#include "core/group/roster.hpp"
#include "core/runtime/defect.hpp"
#include "core/runtime/events/group.hpp"
#include "core/settings/group_settings.hpp"
#include "core/wire/messages/describe_groups.hpp"
#include "core/wire/messages/heartbeat.hpp"
#include "core/wire/messages/leave_group.hpp"
#include "core/wire/messages/offset_commit.hpp"
#include "core/wire/messages/sync_group.hpp"

namespace faultline::group {

enum class GroupState { empty, preparing_rebalance, completing_rebalance, stable };

/// As Kafka spells it: "PreparingRebalance".
std::string_view name(GroupState state);

/// What a Group asks of its shell, to be done in order.
namespace action {

struct AnswerJoin {
  Ticket ticket;
  wire::JoinGroupResponse response;
};
struct AnswerSync {
  Ticket ticket;
  wire::SyncGroupResponse response;
};
/// The shell sets the time in the record, and reports each outcome to Group::stored, in order.
struct Store {
  StoredGroup group;
};
struct AnnounceRebalance {
  std::string reason;
};
struct AnnounceGeneration {
  Generation generation;
  std::vector<event::MemberAssignment> members;
};

}  // namespace action

using Action = std::variant<action::AnswerJoin, action::AnswerSync, action::Store,
                            action::AnnounceRebalance, action::AnnounceGeneration>;

/// One group's membership under the classic protocol: events and time in, actions out.
///
///     empty -> preparing_rebalance -> completing_rebalance -> stable
///                 (JoinGroup)              (SyncGroup)
///
/// Any change of members leads back to preparing_rebalance, and from there to empty if none is
/// left. Every ticket is answered exactly once, and no member sees an assignment that is not
/// stored.
class Group {
 public:
  /// `settings` has to outlive the group.
  explicit Group(const GroupSettings& settings, Defect defect = Defect::none)
      : settings_(settings), defect_(defect) {}

  /// Takes up, in a new Group, where an earlier coordinator left off. Every session starts afresh.
  void restore(const StoredGroup& stored, Instant now);

  /// `unique` goes into the member's id, if it needs one.
  void join(Ticket ticket, const wire::JoinGroupRequest& request, const RequestContext& context,
            const Uuid& unique, Instant now);
  void sync(Ticket ticket, const wire::SyncGroupRequest& request, Instant now);
  wire::ErrorCode heartbeat(const wire::HeartbeatRequest& request, Instant now);
  wire::ErrorCode leave(const wire::LeaveGroupRequest::Member& leaver, Instant now);
  /// Whether the sender may commit offsets now.
  wire::ErrorCode admit_commit(const wire::OffsetCommitRequest& request, Instant now);
  /// The same for a transaction, which need not name a member, and may commit during a rebalance.
  wire::ErrorCode admit_transaction(const wire::OffsetCommitRequest& request);
  /// The oldest open Store has ended. `error` is what the members who wait for it are told.
  void stored(wire::ErrorCode error, Instant now);

  /// When expire() is next due. heartbeat() and admit_commit() only ever move this later, and ask
  /// for no action.
  std::optional<Instant> next_deadline() const;
  void expire(Instant now);

  std::vector<Action> take_actions() { return std::exchange(actions_, {}); }

  GroupState state() const { return state_; }
  Generation generation() const { return generation_; }
  /// Empty for a group that never had a member.
  const std::string& protocol_type() const { return protocol_type_; }
  /// It has no member, and nobody is about to become one.
  bool vacant() const { return state_ == GroupState::empty && invited_.empty(); }
  /// None unless the members are consumers whose subscriptions can be read.
  std::optional<std::set<std::string>> subscribed_topics() const;
  /// All but the group's id.
  wire::DescribeGroupsResponse::Group describe() const;

 private:
  /// What waits for a Store.
  struct OpenStore {
    Generation generation;
    /// For a static member that took over without a rebalance: its id, and the leader before.
    std::string successor;
    std::string former_leader;
  };

  Result<Member*, wire::ErrorCode> current_member(const auto& request);
  bool has_room_for(const wire::JoinGroupRequest& request);
  bool supports(const wire::JoinGroupRequest& request) const;
  void admit(Ticket ticket, std::string id, const wire::JoinGroupRequest& request,
             const RequestContext& context, Instant now);
  void rejoin(Ticket ticket, Member& member, const wire::JoinGroupRequest& request, Instant now);
  void take_over(Ticket ticket, Member& member, std::string id,
                 const wire::JoinGroupRequest& request, const RequestContext& context, Instant now);
  void await_join(Ticket ticket, Member& member, const wire::JoinGroupRequest& request);
  void answer_join(Member& member, const std::string& leader, Instant now);
  void refuse_join(Ticket ticket, std::string member_id, wire::ErrorCode error);

  void start_rebalance(std::string reason, Instant now);
  void try_to_end_join(Instant now);
  bool extend_initial_delay(Instant now);
  void start_generation(Instant now);

  void accept_assignment(const wire::SyncGroupRequest& request);
  void settle(Instant now);
  void answer_sync(Member& member, wire::ErrorCode error, Instant now);
  void store(OpenStore waiting);

  void refuse_waiting(Member& member, wire::ErrorCode error, Instant now);
  void evict_if(const std::function<bool(const Member&)>& condition, std::string_view why,
                Instant now);
  void evict(Member& member, std::string_view why, Instant now);

  const GroupSettings& settings_;
  Defect defect_;
  GroupState state_ = GroupState::empty;
  Generation generation_{0};
  std::string protocol_type_;
  std::optional<std::string> protocol_;
  Roster roster_;
  /// Ids given out with MEMBER_ID_REQUIRED, and when each lapses. A rebalance waits for them.
  std::map<std::string, Instant> invited_;

  /// For joining while a rebalance is being prepared, and for syncing after that.
  std::optional<Instant> deadline_;
  /// While an empty group's first members gather: the latest that the wait may end.
  std::optional<Instant> gathering_until_;
  bool more_gathered_ = false;
  bool has_assignment_ = false;

  std::deque<OpenStore> open_stores_;
  std::vector<Action> actions_;
};

}  // namespace faultline::group
