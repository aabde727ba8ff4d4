#pragma once

#include <memory>

#include "core/client/cluster_view.hpp"
#include "core/wire/messages/find_coordinator.hpp"

namespace faultline::client {

/// How long to wait after `failures` failures in a row. Never nothing: some failures take no time.
inline Duration retry_pause(const ClientSettings& settings, int failures, Random& random) {
  return std::max<Duration>(retry_backoff(settings).pause(failures, random), 1ms);
}

/// Finds the coordinator of a group or a transactional id, and finds it again whenever it moves or
/// fails.
class CoordinatorLink {
 public:
  /// `settings` and `cluster` have to outlive it. `wake` runs when ready() is worth calling again,
  /// and must not call back.
  CoordinatorLink(Runtime& runtime, const ClientSettings& settings, ClusterView& cluster,
                  wire::FindCoordinatorRequest wanted, std::function<void()> wake);

  const std::string& key() const { return wanted_.key; }
  bool known() const { return known_; }
  /// Whether the coordinator is known. If not, it is being looked for.
  bool ready();
  /// While it is known. Requests are answered in order, so nothing overtakes a JoinGroup.
  BrokerConnection& connection() { return *connection_; }

  /// The error of a request to the coordinator, from which it learns when to look again.
  template <class Response>
  wire::ErrorCode outcome(const Result<Response>& response) {
    return note(response ? response->error_code : to_kafka_error(response.error()));
  }
  wire::ErrorCode note(wire::ErrorCode error);

 private:
  void look_up();
  void back_off();

  Runtime& runtime_;
  const ClientSettings& settings_;
  ClusterView& cluster_;
  wire::FindCoordinatorRequest wanted_;
  std::function<void()> wake_;

  std::unique_ptr<BrokerConnection> connection_;
  bool known_ = false;
  int failures_ = 0;
  Timer pause_;
  Handle lookup_;
};

}  // namespace faultline::client
