#include "core/broker/handlers/handlers.hpp"
#include "core/wire/messages/controlled_shutdown.hpp"

namespace faultline::broker {
namespace {

void serve_update_cluster(Node& node, Caller& caller, wire::UpdateClusterRequest& request) {
  node.replicas.handle(std::move(request), caller.reply_callback<wire::UpdateClusterRequest>());
}

void serve_propose_isr(Node& node, Caller& caller, wire::ProposeIsrRequest& request) {
  using Request = wire::ProposeIsrRequest;
  controller::Controller* controller = node.membership.controller();
  if (controller == nullptr || controller->epoch() != request.controller_epoch) {
    return caller.reply<Request>({ErrorCode::not_controller});
  }
  controller->propose(std::move(request.proposals));
  caller.scope().keep(
      controller->when_settled([&caller](ErrorCode error) { caller.reply<Request>({error}); }));
}

void serve_controlled_shutdown(Node& node, Caller& caller,
                               wire::ControlledShutdownRequest& request) {
  using Request = wire::ControlledShutdownRequest;
  controller::Controller* controller = node.membership.controller();
  if (controller == nullptr) return caller.reply<Request>({ErrorCode::not_controller});
  const ErrorCode refused = controller->begin_shutdown(request.broker, request.broker_epoch);
  if (refused != ErrorCode::none) return caller.reply<Request>({refused});
  caller.scope().keep(
      controller->when_settled([&caller, controller, broker = request.broker](ErrorCode error) {
        caller.reply<Request>({error, controller->leaderships_of(broker)});
      }));
}

}  // namespace

void add_cluster_handlers(ApiTable& apis) {
  apis.add(serve_update_cluster);
  apis.add(serve_propose_isr);
  apis.add(serve_controlled_shutdown);
}

}  // namespace faultline::broker
