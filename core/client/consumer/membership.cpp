#include "core/client/consumer/membership.hpp"

#include <algorithm>

#include "core/wire/messages/consumer_protocol.hpp"
#include "core/wire/messages/heartbeat.hpp"
#include "core/wire/messages/leave_group.hpp"

namespace faultline::client {

using wire::ErrorCode;

void Membership::advance(bool polling) {
  if (polling) poll_deadline_ = context_.now() + context_.settings.max_poll_interval;
  if (identity_.member_id.empty()) return;
  // A leader that leaves by itself hides a coordinator that would wait for it for ever.
  const bool holds_on = leading() != nullptr && context_.runtime.has(Defect::no_sync_deadline);
  if (!holds_on && context_.due(poll_deadline_)) {
    context_.runtime.probe("consumer.poll-is-overdue");
    return leave("no poll within max.poll.interval.ms");
  }
  if (sends_heartbeats() && !heartbeat_.pending() && coordinator_.ready() &&
      context_.due(next_heartbeat_)) {
    send_heartbeat();
  }
}

void Membership::request_rejoin(std::string_view reason) {
  if (std::exchange(rejoin_requested_, true)) return;
  context_.runtime.log(LogLevel::info, "joining group {}: {}", context_.settings.group_id, reason);
  context_.wake();
}

bool Membership::should_join() const {
  return state_ == State::out || (stable() && rejoin_requested_);
}

bool Membership::can_join() { return coordinator_.ready() && context_.due(next_join_); }

/// Long enough for the coordinator to give up on the slowest member, and then to answer.
Duration Membership::rebalance_request_timeout() const {
  return std::max(context_.settings.request_timeout, context_.settings.max_poll_interval + 5s);
}

void Membership::join(std::vector<wire::JoinGroupRequest::Protocol> protocols) {
  const ConsumerSettings& settings = context_.settings;
  if (!settings.group_instance_id.empty()) identity_.instance_id = settings.group_instance_id;
  state_ = State::joining;
  rejoin_requested_ = false;
  heartbeat_.cancel();
  rebalance_ = coordinator_.connection().send(
      wire::JoinGroupRequest{
          .group_id = settings.group_id,
          .session_timeout_ms = wire::to_wire_millis(settings.session_timeout),
          .rebalance_timeout_ms = wire::to_wire_millis(settings.max_poll_interval),
          .member_id = identity_.member_id,
          .group_instance_id = identity_.instance_id,
          .protocol_type = std::string(wire::consumer_protocol_type),
          .protocols = std::move(protocols)},
      rebalance_request_timeout(),
      [this](Result<wire::JoinGroupResponse> response) { on_joined(std::move(response)); });
}

void Membership::on_joined(Result<wire::JoinGroupResponse> response) {
  context_.wake();
  const ErrorCode error = coordinator_.outcome(response);
  if (error == ErrorCode::member_id_required) identity_.member_id = response->member_id;
  if (error != ErrorCode::none) return on_rebalance_failed(error);
  joined_ = std::move(*response);
  identity_.member_id = joined_.member_id;
  identity_.generation = joined_.generation_id;
  state_ = State::assigning;
  next_heartbeat_ = context_.now() + context_.settings.heartbeat_interval;
  if (joined_.leader != joined_.member_id) sync({});
}

const wire::JoinGroupResponse* Membership::leading() const {
  return state_ == State::assigning ? &joined_ : nullptr;
}

void Membership::sync(std::vector<wire::SyncGroupRequest::Assignment> assignments) {
  state_ = State::joining;
  rebalance_ = coordinator_.connection().send(
      wire::SyncGroupRequest{.group_id = context_.settings.group_id,
                             .generation_id = identity_.generation,
                             .member_id = identity_.member_id,
                             .group_instance_id = identity_.instance_id,
                             .protocol_type = std::string(wire::consumer_protocol_type),
                             .protocol_name = joined_.protocol_name,
                             .assignments = std::move(assignments)},
      context_.settings.request_timeout, [this](const Result<wire::SyncGroupResponse>& response) {
        context_.wake();
        const ErrorCode error = coordinator_.outcome(response);
        if (error != ErrorCode::none) return on_rebalance_failed(error);
        state_ = State::stable;
        assignment_ = response->assignment;
        next_heartbeat_ = context_.now() + context_.settings.heartbeat_interval;
      });
}

void Membership::on_rebalance_failed(ErrorCode error) {
  state_ = State::out;
  switch (error) {
    case ErrorCode::unknown_member_id:
    case ErrorCode::illegal_generation: return drop_out(error);
    case ErrorCode::member_id_required:
    case ErrorCode::rebalance_in_progress: return;
    default:
      if (!wire::retriable(error)) return refuse(error);
      next_join_ = context_.retry_time();
  }
}

void Membership::send_heartbeat() {
  const ConsumerSettings& settings = context_.settings;
  next_heartbeat_ = context_.now() + settings.heartbeat_interval;
  if (context_.runtime.perturbed("consumer.joins-unasked")) request_rejoin("it sees fit");
  // After a whole session of silence, the coordinator is taken for dead.
  heartbeat_ = coordinator_.connection().send(
      wire::HeartbeatRequest{settings.group_id, identity_.generation, identity_.member_id,
                             identity_.instance_id},
      std::min(settings.request_timeout, settings.session_timeout),
      [this](const Result<wire::HeartbeatResponse>& response) {
        const ErrorCode error = coordinator_.outcome(response);
        if (wire::retriable(error)) next_heartbeat_ = context_.retry_time();
        on_error(identity_, error);  // any change of identity would have cancelled this
        context_.advance_now();
      });
}

void Membership::on_error(const MemberIdentity& sender, ErrorCode error) {
  if (!sends_heartbeats() || sender != identity_) return;
  switch (error) {
    case ErrorCode::rebalance_in_progress: return request_rejoin("it is rebalancing");
    case ErrorCode::unknown_member_id:
    case ErrorCode::illegal_generation: return drop_out(error);
    case ErrorCode::fenced_instance_id:
    case ErrorCode::group_authorization_failed: return refuse(error);
    default: return;
  }
}

void Membership::refuse(ErrorCode error) {
  drop_out(error);
  state_ = State::refused;
  context_.report({.kind = ConsumerError::Kind::group_refused,
                   .code = error,
                   .message = fmt::format("group {} refuses this member: {}",
                                          context_.settings.group_id, error)});
}

void Membership::leave(std::string_view reason) {
  if (identity_.member_id.empty() && !rebalancing()) return;
  context_.runtime.log(LogLevel::info, "leaving group {}: {}", context_.settings.group_id, reason);
  const MemberIdentity leaver = identity_;
  const bool connection_blocked = rebalance_.pending();
  drop_out(ErrorCode::none);
  if (connection_blocked) {
    context_.runtime.probe("consumer.leaves-during-rebalance");
    coordinator_.connection().disconnect();
  }
  if (leaver.member_id.empty() || leaver.instance_id || !coordinator_.known()) return;
  leave_ = coordinator_.connection().send(
      wire::LeaveGroupRequest{.group_id = context_.settings.group_id,
                              .member_id = leaver.member_id,
                              .members = {{.member_id = leaver.member_id}}},
      context_.settings.request_timeout, [this](const Result<wire::LeaveGroupResponse>& response) {
        coordinator_.outcome(response);  // if it failed, the session runs out instead
        context_.wake();
      });
}

void Membership::drop_out(ErrorCode cause) {
  if (cause != ErrorCode::none) {
    context_.runtime.log(LogLevel::info, "out of group {}: {}", context_.settings.group_id, cause);
  }
  state_ = State::out;
  identity_.generation = {};
  if (cause != ErrorCode::illegal_generation) identity_.member_id.clear();
  assignment_.reset();
  rebalance_.cancel();
  heartbeat_.cancel();
  context_.wake();
}

}  // namespace faultline::client
