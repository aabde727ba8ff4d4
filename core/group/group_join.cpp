// The first half of a rebalance: who is let in, and when the next generation starts.

#include <algorithm>

#include "core/group/group.hpp"

namespace faultline::group {

using wire::ErrorCode;

namespace {

constexpr std::int16_t first_version_to_ask_for_id = 4;
constexpr Duration newcomer_timeout = 5min;
constexpr Duration shortest_repeated_wait = 1s;

std::string new_member_id(std::string_view client, const Uuid& unique) {
  std::string id(client.substr(0, 255));
  for (std::size_t i = 0; i < unique.size(); ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) id += '-';
    id += fmt::format("{:02x}", unique[i]);
  }
  return id;
}

bool storable(const wire::JoinGroupRequest& request) {
  std::size_t longest = request.protocol_type.size();
  if (request.group_instance_id) longest = std::max(longest, request.group_instance_id->size());
  for (const auto& protocol : request.protocols) longest = std::max(longest, protocol.name.size());
  return longest <= longest_stored_string;
}

}  // namespace

void Group::join(Ticket ticket, const wire::JoinGroupRequest& request,
                 const RequestContext& context, const Uuid& unique, Instant now) {
  const auto& instance_id = request.group_instance_id;
  if (!storable(request)) return refuse_join(ticket, request.member_id, ErrorCode::invalid_request);
  if (!has_room_for(request)) {
    refuse_join(ticket, "", ErrorCode::group_max_size_reached);
    if (Member* member = roster_.find(request.member_id)) evict(*member, "found it full", now);
  } else if (!supports(request)) {
    refuse_join(ticket, request.member_id, ErrorCode::inconsistent_group_protocol);
  } else if (request.member_id.empty()) {
    std::string id = new_member_id(instance_id ? *instance_id : context.client_id, unique);
    if (Member* predecessor = roster_.find_instance(instance_id)) {
      take_over(ticket, *predecessor, std::move(id), request, context, now);
    } else if (!instance_id && context.version >= first_version_to_ask_for_id) {
      invited_[id] = now + request.session_timeout_ms;
      refuse_join(ticket, std::move(id), ErrorCode::member_id_required);
    } else {
      admit(ticket, std::move(id), request, context, now);
    }
  } else if (!instance_id && invited_.erase(request.member_id) > 0) {
    admit(ticket, request.member_id, request, context, now);
  } else if (const auto member = roster_.identify(request.member_id, instance_id)) {
    rejoin(ticket, **member, request, now);
  } else {
    refuse_join(ticket, request.member_id, member.error());
  }
  try_to_end_join(now);
}

bool Group::has_room_for(const wire::JoinGroupRequest& request) {
  const Member* member = request.member_id.empty()
                             ? roster_.find_instance(request.group_instance_id)
                             : roster_.find(request.member_id);
  if (state_ == GroupState::preparing_rebalance) {
    // Counting only those who have joined is what shrinks a group that is over the limit.
    return (member != nullptr && member->awaiting_join) ||
           roster_.joined_count() < settings_.group_max_size;
  }
  return member != nullptr || roster_.size() < settings_.group_max_size;
}

bool Group::supports(const wire::JoinGroupRequest& request) const {
  const bool right_type = state_ == GroupState::empty ? !request.protocol_type.empty()
                                                      : request.protocol_type == protocol_type_;
  return right_type &&
         std::any_of(request.protocols.begin(), request.protocols.end(),
                     [&](const auto& protocol) { return roster_.all_support(protocol.name); });
}

void Group::admit(Ticket ticket, std::string id, const wire::JoinGroupRequest& request,
                  const RequestContext& context, Instant now) {
  protocol_type_ = request.protocol_type;
  Member& member = roster_.add({.id = std::move(id),
                                .instance_id = request.group_instance_id,
                                .client_id = std::string(context.client_id),
                                .client_host = std::string(context.client_host),
                                .expires_at = now + newcomer_timeout,
                                .is_new = true});
  await_join(ticket, member, request);
  // Kafka prolongs the initial delay only for a group's very first generation.
  more_gathered_ = state_ == GroupState::preparing_rebalance && generation_ == Generation(0);
  start_rebalance(fmt::format("{} joined", member.id), now);
}

void Group::rejoin(Ticket ticket, Member& member, const wire::JoinGroupRequest& request,
                   Instant now) {
  const bool changed = member.protocols != request.protocols;
  await_join(ticket, member, request);
  if (state_ == GroupState::preparing_rebalance) return;
  // The leader of a stable group joins again when it wants to change the assignment.
  if (changed || (state_ == GroupState::stable && member.id == roster_.leader())) {
    return start_rebalance(fmt::format("{} joined again", member.id), now);
  }
  answer_join(member, roster_.leader(), now);  // it missed its last answer
}

void Group::take_over(Ticket ticket, Member& member, std::string id,
                      const wire::JoinGroupRequest& request, const RequestContext& context,
                      Instant now) {
  refuse_waiting(member, ErrorCode::fenced_instance_id, now);
  std::string former_leader = roster_.leader();
  Member& successor = roster_.rename(member, std::move(id));
  successor.client_id = context.client_id;
  successor.client_host = context.client_host;
  await_join(ticket, successor, request);
  if (state_ == GroupState::stable && roster_.select_protocol() == protocol_) {
    // Unless the new id is stored, the next coordinator would fence the successor.
    return store({generation_, successor.id, std::move(former_leader)});
  }
  // An assignment that is being made now would name the former id.
  start_rebalance(fmt::format("{} took over its instance id", successor.id), now);
}

void Group::await_join(Ticket ticket, Member& member, const wire::JoinGroupRequest& request) {
  if (member.awaiting_join) {
    refuse_join(*member.awaiting_join, member.id, ErrorCode::rebalance_in_progress);
  }
  member.awaiting_join = ticket;
  member.protocols = request.protocols;
  member.session_timeout = request.session_timeout_ms;
  member.rebalance_timeout = request.rebalance_timeout_ms < 0ms ? request.session_timeout_ms
                                                                : request.rebalance_timeout_ms;
}

void Group::answer_join(Member& member, const std::string& leader, Instant now) {
  member.renew(now);
  if (!member.awaiting_join) return;
  wire::JoinGroupResponse response{.generation_id = generation_,
                                   .protocol_type = protocol_type_,
                                   .protocol_name = protocol_,
                                   .leader = leader,
                                   .member_id = member.id};
  if (member.id == leader) {
    for (const auto& [id, other] : roster_.all()) {
      response.members.push_back({id, other.instance_id, other.metadata(*protocol_).value()});
    }
  }
  actions_.emplace_back(action::AnswerJoin{*member.awaiting_join, std::move(response)});
  member.awaiting_join.reset();
}

void Group::refuse_join(Ticket ticket, std::string member_id, ErrorCode error) {
  actions_.emplace_back(
      action::AnswerJoin{ticket, {.error_code = error, .member_id = std::move(member_id)}});
}

void Group::start_rebalance(std::string reason, Instant now) {
  if (state_ == GroupState::preparing_rebalance) return;
  actions_.emplace_back(action::AnnounceRebalance{std::move(reason)});
  for (auto& [id, member] : roster_.all()) {
    answer_sync(member, ErrorCode::rebalance_in_progress, now);
  }
  deadline_ = now + roster_.rebalance_timeout();
  if (state_ == GroupState::empty) {
    gathering_until_ = deadline_;
    deadline_ = now + settings_.group_initial_rebalance_delay;
  }
  state_ = GroupState::preparing_rebalance;
}

void Group::try_to_end_join(Instant now) {
  if (state_ != GroupState::preparing_rebalance) return;
  if (now < *deadline_) {
    if (gathering_until_ || !invited_.empty() || roster_.joined_count() < roster_.size()) return;
  } else if (extend_initial_delay(now)) {
    return;
  }
  gathering_until_.reset();
  // A static member keeps its place until its session ends.
  evict_if([](const Member& member) { return !member.awaiting_join && !member.instance_id; },
           "did not join in time", now);
  if (roster_.empty() || roster_.elect_joined_leader()) return start_generation(now);
  deadline_ = now + std::max(roster_.rebalance_timeout(), shortest_repeated_wait);
}

bool Group::extend_initial_delay(Instant now) {
  if (!gathering_until_ || !std::exchange(more_gathered_, false)) return false;
  deadline_ = std::min(now + settings_.group_initial_rebalance_delay, *gathering_until_);
  return now < *deadline_;
}

void Group::start_generation(Instant now) {
  generation_ = generation_.next();
  has_assignment_ = false;
  if (roster_.empty()) {
    state_ = GroupState::empty;
    protocol_.reset();
    deadline_.reset();
    return store({generation_});
  }
  state_ = GroupState::completing_rebalance;
  protocol_ = roster_.select_protocol();
  deadline_ = now + roster_.rebalance_timeout();
  for (auto& [id, member] : roster_.all()) {
    member.is_new = false;
    member.owes_sync = true;
    member.assignment = {};
    answer_join(member, roster_.leader(), now);
  }
}

}  // namespace faultline::group
