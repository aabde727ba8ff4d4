#include "core/client/coordinator_link.hpp"

namespace faultline::client {

using wire::ErrorCode;

CoordinatorLink::CoordinatorLink(Runtime& runtime, const ClientSettings& settings,
                                 ClusterView& cluster, wire::FindCoordinatorRequest wanted,
                                 std::function<void()> wake)
    : runtime_(runtime),
      settings_(settings),
      cluster_(cluster),
      wanted_(std::move(wanted)),
      wake_(std::move(wake)),
      pause_(runtime.clock(), wake_) {}

bool CoordinatorLink::ready() {
  if (!known_ && !lookup_.pending() && !pause_.running()) look_up();
  return known_;
}

void CoordinatorLink::look_up() {
  lookup_ = cluster_.any_connection().send(
      wanted_, settings_.request_timeout,
      [this](const Result<wire::FindCoordinatorResponse>& found) {
        wake_();
        const auto endpoint = found && found->error_code == ErrorCode::none
                                  ? to_endpoint(found->host, found->port)
                                  : std::nullopt;
        if (!endpoint) return back_off();
        runtime_.log(LogLevel::debug, "broker {} coordinates {}", found->node_id, key());
        if (!connection_) connection_ = cluster_.separate_connection(*endpoint);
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
    runtime_.log(LogLevel::info, "lost the coordinator of {}: {}", key(), error);
    back_off();
  }
  return error;
}

void CoordinatorLink::back_off() {
  pause_.start(retry_pause(settings_, ++failures_, runtime_.random()));
}

}  // namespace faultline::client
