#include "core/group/group.hpp"

#include <algorithm>

#include "core/runtime/assert.hpp"
#include "core/wire/messages/consumer_protocol.hpp"

namespace faultline::group {

using wire::ErrorCode;

std::string_view name(GroupState state) {
  switch (state) {
    case GroupState::preparing_rebalance: return "PreparingRebalance";
    case GroupState::completing_rebalance: return "CompletingRebalance";
    case GroupState::stable: return "Stable";
    case GroupState::empty: break;
  }
  return "Empty";
}

void Group::restore(const StoredGroup& stored, Instant now) {
  generation_ = stored.generation;
  protocol_type_ = stored.protocol_type;
  // A coordinator that knows the members (KAFKA-2017) hides most of KAFKA-2596.
  if (!stored.protocol || defect_ == Defect::zombie_offset_commit) return;
  for (const StoredGroup::Member& saved : stored.members) {
    if (roster_.find(saved.member_id) || roster_.find_instance(saved.instance_id)) continue;
    const Member& member =
        roster_.add({.id = saved.member_id,
                     .instance_id = saved.instance_id,
                     .client_id = saved.client_id,
                     .client_host = saved.client_host,
                     .session_timeout = saved.session_timeout,
                     .rebalance_timeout = saved.rebalance_timeout < 0ms ? saved.session_timeout
                                                                        : saved.rebalance_timeout,
                     .protocols = {{*stored.protocol, saved.subscription}},
                     .assignment = saved.assignment,
                     .expires_at = now + saved.session_timeout});
    if (member.id == stored.leader) roster_.set_leader(member);
  }
  if (roster_.empty()) return;
  state_ = GroupState::stable;
  protocol_ = stored.protocol;
  if (roster_.size() > settings_.group_max_size) start_rebalance("over group.max.size", now);
}

Result<Member*, ErrorCode> Group::current_member(const auto& request) {
  auto member = roster_.identify(request.member_id, request.group_instance_id);
  if (member && request.generation_id != generation_) return ErrorCode::illegal_generation;
  return member;
}

void Group::sync(Ticket ticket, const wire::SyncGroupRequest& request, Instant now) {
  const auto refuse = [&](ErrorCode error) {
    actions_.emplace_back(action::AnswerSync{ticket, {.error_code = error}});
  };
  const auto found = current_member(request);
  if (!found) return refuse(found.error());
  if ((request.protocol_type && request.protocol_type != protocol_type_) ||
      (request.protocol_name && request.protocol_name != protocol_)) {
    return refuse(ErrorCode::inconsistent_group_protocol);
  }
  if (state_ == GroupState::preparing_rebalance) return refuse(ErrorCode::rebalance_in_progress);

  Member& member = **found;
  answer_sync(member, ErrorCode::rebalance_in_progress, now);  // an attempt that it gave up on
  member.awaiting_sync = ticket;
  member.owes_sync = false;
  if (state_ == GroupState::stable) return answer_sync(member, ErrorCode::none, now);
  // A second assignment could differ from the first, and would replace it in the log alone.
  if (member.id == roster_.leader() && !has_assignment_) accept_assignment(request);
}

void Group::accept_assignment(const wire::SyncGroupRequest& request) {
  for (const auto& [member_id, assignment] : request.assignments) {
    if (Member* member = roster_.find(member_id)) member->assignment = assignment;
  }
  has_assignment_ = true;
  store({generation_});
}

void Group::store(OpenStore waiting) {
  StoredGroup record{
      .protocol_type = protocol_type_, .generation = generation_, .protocol = protocol_};
  if (!roster_.empty()) record.leader = roster_.leader();
  for (const auto& [id, member] : roster_.all()) {
    record.members.push_back({.member_id = id,
                              .instance_id = member.instance_id,
                              .client_id = member.client_id,
                              .client_host = member.client_host,
                              .rebalance_timeout = wire::to_wire_millis(member.rebalance_timeout),
                              .session_timeout = wire::to_wire_millis(member.session_timeout),
                              .subscription = member.metadata(*protocol_).value(),
                              .assignment = member.assignment});
  }
  open_stores_.push_back(std::move(waiting));
  actions_.emplace_back(action::Store{std::move(record)});
}

void Group::stored(ErrorCode error, Instant now) {
  FAULTLINE_ASSERT(!open_stores_.empty(), "an outcome for a group that stored nothing");
  const OpenStore waiting = std::move(open_stores_.front());
  open_stores_.pop_front();
  if (waiting.generation != generation_) return;

  if (state_ == GroupState::completing_rebalance) {
    if (error == ErrorCode::none) return settle(now);
    for (auto& [id, member] : roster_.all()) answer_sync(member, error, now);
    start_rebalance("the assignment could not be stored", now);
  } else if (Member* successor = roster_.find(waiting.successor);
             successor != nullptr && state_ == GroupState::stable) {
    // A successor to the leader is not told that it leads, or it would make an assignment that a
    // stable group ignores.
    if (error == ErrorCode::none) return answer_join(*successor, waiting.former_leader, now);
    if (const auto ticket = std::exchange(successor->awaiting_join, std::nullopt)) {
      refuse_join(*ticket, "", error);
    }
    successor->renew(now);
  }
}

void Group::settle(Instant now) {
  state_ = GroupState::stable;
  action::AnnounceGeneration settled{generation_};
  for (const auto& [id, member] : roster_.all()) settled.members.push_back({id, member.assignment});
  actions_.emplace_back(std::move(settled));
  for (auto& [id, member] : roster_.all()) answer_sync(member, ErrorCode::none, now);
}

void Group::answer_sync(Member& member, ErrorCode error, Instant now) {
  if (!member.awaiting_sync) return;
  wire::SyncGroupResponse response{.error_code = error};
  if (error == ErrorCode::none) {
    response.protocol_type = protocol_type_;
    response.protocol_name = protocol_;
    response.assignment = member.assignment;
  }
  actions_.emplace_back(action::AnswerSync{*member.awaiting_sync, std::move(response)});
  member.awaiting_sync.reset();
  member.renew(now);
}

ErrorCode Group::heartbeat(const wire::HeartbeatRequest& request, Instant now) {
  const auto member = current_member(request);
  if (!member) return member.error();
  (*member)->renew(now);
  return state_ == GroupState::preparing_rebalance ? ErrorCode::rebalance_in_progress
                                                   : ErrorCode::none;
}

ErrorCode Group::admit_commit(const wire::OffsetCommitRequest& request, Instant now) {
  const bool outsider = !request.generation_id.valid() || defect_ == Defect::zombie_offset_commit;
  if (outsider && state_ == GroupState::empty) return ErrorCode::none;
  const auto member = current_member(request);
  if (!member) return member.error();
  // The member has the new generation's number, but does not yet know what it owns in it.
  if (state_ == GroupState::completing_rebalance) return ErrorCode::rebalance_in_progress;
  (*member)->renew(now);
  return ErrorCode::none;
}

ErrorCode Group::admit_transaction(const wire::OffsetCommitRequest& request) {
  if (!request.generation_id.valid() && request.member_id.empty() && !request.group_instance_id) {
    return ErrorCode::none;
  }
  const auto member = current_member(request);
  return member ? ErrorCode::none : member.error();
}

ErrorCode Group::leave(const wire::LeaveGroupRequest::Member& leaver, Instant now) {
  if (invited_.erase(leaver.member_id) == 0) {
    // An operator removes a static member by its instance id alone.
    Member* named = roster_.find_instance(leaver.group_instance_id);
    const auto member = roster_.identify(
        named != nullptr && leaver.member_id.empty() ? named->id : leaver.member_id,
        leaver.group_instance_id);
    if (!member) return member.error();
    evict(**member, "left", now);
  }
  try_to_end_join(now);
  return ErrorCode::none;
}

std::optional<Instant> Group::next_deadline() const {
  std::optional<Instant> next = deadline_;
  const auto consider = [&](Instant deadline) {
    next = std::min(next.value_or(deadline), deadline);
  };
  for (const auto& [id, lapses_at] : invited_) consider(lapses_at);
  for (const auto& [id, member] : roster_.all()) {
    if (member.can_expire()) consider(member.expires_at);
  }
  return next;
}

void Group::expire(Instant now) {
  std::erase_if(invited_, [&](const auto& invitation) { return invitation.second <= now; });
  if (state_ != GroupState::preparing_rebalance && deadline_ && *deadline_ <= now) {
    deadline_.reset();
    // A leader that sends heartbeats but no assignment would hold up the group for ever
    // (KAFKA-12890).
    if (defect_ != Defect::no_sync_deadline) {
      evict_if([](const Member& member) { return member.owes_sync; }, "never sent SyncGroup", now);
    }
  }
  evict_if([&](const Member& member) { return member.can_expire() && member.expires_at <= now; },
           "timed out", now);
  try_to_end_join(now);
}

void Group::refuse_waiting(Member& member, ErrorCode error, Instant now) {
  if (const auto ticket = std::exchange(member.awaiting_join, std::nullopt)) {
    refuse_join(*ticket, member.id, error);
  }
  answer_sync(member, error, now);
}

void Group::evict_if(const std::function<bool(const Member&)>& condition, std::string_view why,
                     Instant now) {
  for (auto next = roster_.all().begin(); next != roster_.all().end();) {
    Member& member = (next++)->second;
    if (condition(member)) evict(member, why, now);
  }
}

void Group::evict(Member& member, std::string_view why, Instant now) {
  refuse_waiting(member, ErrorCode::unknown_member_id, now);
  const Member gone = roster_.remove(member);
  start_rebalance(fmt::format("{} {}", gone.id, why), now);
}

std::optional<std::set<std::string>> Group::subscribed_topics() const {
  if (protocol_type_ != wire::consumer_protocol_type) return std::nullopt;
  std::set<std::string> topics;
  for (const auto& [id, member] : roster_.all()) {
    const auto subscription = wire::decode_subscription(member.protocols.front().metadata);
    if (!subscription) return std::nullopt;
    topics.insert(subscription->topics.begin(), subscription->topics.end());
  }
  return topics;
}

wire::DescribeGroupsResponse::Group Group::describe() const {
  wire::DescribeGroupsResponse::Group described{.group_state = std::string(name(state_)),
                                                .protocol_type = protocol_type_};
  const bool stable = state_ == GroupState::stable;
  if (stable) described.protocol_data = *protocol_;
  for (const auto& [id, member] : roster_.all()) {
    described.members.push_back(
        {.member_id = id,
         .group_instance_id = member.instance_id,
         .client_id = member.client_id,
         .client_host = member.client_host,
         .member_metadata = stable ? member.metadata(*protocol_).value() : Bytes(),
         .member_assignment = stable ? member.assignment : Bytes()});
  }
  return described;
}

}  // namespace faultline::group
