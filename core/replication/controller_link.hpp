#pragma once

#include <optional>

#include "core/client/broker_connection.hpp"
#include "core/replication/cluster_image.hpp"

namespace faultline::replication {

/// A broker's connection to whichever broker its image names as the controller.
class ControllerLink {
 public:
  ControllerLink(Runtime& runtime, BrokerId self, Duration timeout, const ClusterImage& cluster)
      : runtime_(runtime), self_(self), timeout_(timeout), cluster_(cluster) {}

  /// Call it when the image has changed. A new controller fails what the old one had not answered.
  void follow_controller();

  /// Fails with not_connected while no controller is known.
  template <class Request>
  Handle send(const Request& request, Callback<Result<typename Request::Response>> done) {
    if (connection_) return connection_->send(request, timeout_, std::move(done));
    return runtime_.clock().soon([done = std::move(done)]() mutable {
      done(std::make_error_code(std::errc::not_connected));
    });
  }

 private:
  Runtime& runtime_;
  BrokerId self_;
  Duration timeout_;
  const ClusterImage& cluster_;
  ControllerEpoch connected_in_;
  std::optional<client::BrokerConnection> connection_;
};

}  // namespace faultline::replication
