#include "core/client/consumer/coordinator_link.hpp"

#include "core/wire/messages/find_coordinator.hpp"

namespace faultline::client {

using wire::ErrorCode;

bool CoordinatorLink::ready() {
  if (!known_ && !lookup_.pending() && context_.due(not_before_)) look_up();
  return known_;
}

void CoordinatorLink::look_up() {
  lookup_ = context_.cluster.any_connection().send(
      wire::FindCoordinatorRequest{.key = context_.settings.group_id},
      context_.settings.request_timeout,
      [this](const Result<wire::FindCoordinatorResponse>& found) {
        context_.wake();
        const auto endpoint = found && found->error_code == ErrorCode::none
                                  ? to_endpoint(found->host, found->port)
                                  : std::nullopt;
        if (!endpoint) {
          not_before_ = context_.retry_time(++failures_);
          return;
        }
        context_.runtime.log(LogLevel::debug, "broker {} coordinates group {}", found->node_id,
                             context_.settings.group_id);
        if (!connection_) connection_ = context_.cluster.separate_connection(*endpoint);
        connection_->move_to(*endpoint);
        known_ = true;
      });
}

ErrorCode CoordinatorLink::note(ErrorCode error) {
  const bool gone = error == ErrorCode::not_coordinator ||
                    error == ErrorCode::coordinator_not_available ||
                    error == ErrorCode::request_timed_out || error == ErrorCode::network_exception;
  if (!gone) {
    failures_ = 0;
  } else if (std::exchange(known_, false)) {
    context_.runtime.log(LogLevel::info, "lost the coordinator of group {}: {}",
                         context_.settings.group_id, error);
    not_before_ = context_.retry_time(++failures_);
  }
  return error;
}

}  // namespace faultline::client
