#include "core/replication/controller_link.hpp"

namespace faultline::replication {

void ControllerLink::follow_controller() {
  const wire::BrokerInfo* controller = cluster_.broker(cluster_.controller());
  if (controller == nullptr || connected_in_ == cluster_.controller_epoch()) return;
  connected_in_ = cluster_.controller_epoch();
  if (connection_) {
    connection_->disconnect();
    connection_->move_to(controller->for_brokers);
  } else {
    connection_.emplace(runtime_, controller->for_brokers,
                        ClientSettings{.client_id = fmt::format("broker-{}", self_)});
  }
}

}  // namespace faultline::replication
