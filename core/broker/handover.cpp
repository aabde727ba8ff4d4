#include "core/broker/handover.hpp"

#include "core/wire/messages/controlled_shutdown.hpp"

namespace faultline::broker {

Handover::Handover(Node& node, Callback<> done)
    : node_(node),
      done_(std::move(done)),
      attempts_left_(node.settings.controlled_shutdown_max_retries) {
  ask();
}

void Handover::ask() {
  const wire::ControlledShutdownRequest request{node_.settings.broker_id, node_.membership.epoch()};
  step_ = node_.replicas.controller().send(request, [this](const auto& response) {
    const bool answered = response && response->error_code == wire::ErrorCode::none;
    if (answered && response->partitions_left == 0) return done_();
    if (--attempts_left_ <= 0) {
      node_.runtime.probe("broker.stops-without-handover");
      node_.runtime.log(LogLevel::warning, "stopping without a full handover: {}",
                        answered ? "some partitions have no other replica in sync"
                                 : "the controller does not answer");
      return done_();
    }
    step_ = node_.runtime.clock().after(node_.settings.controlled_shutdown_retry_backoff,
                                        [this] { ask(); });
  });
}

}  // namespace faultline::broker
