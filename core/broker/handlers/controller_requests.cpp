#include "core/broker/handlers/controller_requests.hpp"

namespace faultline::broker {

void when_carried_out(Node& node, controller::Controller& controller, Caller& caller,
                      Duration timeout, const std::function<void(ErrorCode)>& finish) {
  caller.scope().keep(
      controller.when_settled([&node, &caller, &controller, finish](ErrorCode error) {
        if (error != ErrorCode::none) return finish(error);
        caller.scope().keep(
            node.replicas.when_told(controller.version(), std::bind_front(finish, error)));
      }));
  if (timeout > Duration::zero()) {
    caller.set_timeout(timeout, std::bind_front(finish, ErrorCode::request_timed_out));
  }
}

}  // namespace faultline::broker
