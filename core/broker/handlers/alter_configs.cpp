#include "core/broker/handlers/handlers.hpp"
#include "core/controller/orders.hpp"
#include "core/wire/messages/reconfigure.hpp"

namespace faultline::broker {
namespace {

using Changes = wire::IncrementalAlterConfigsRequest;

constexpr Duration forwarding_pause = 100ms;

/// Takes the request to the controller, to the next one too if need be, and replies once this
/// broker has heard of the changes, so that whatever the client asks it next shows them.
template <class Request>
void forward_changes(Node& node, Caller& caller,
                     const std::shared_ptr<const wire::ReconfigureRequest>& request) {
  const auto on_response = [&node, &caller, request](Result<wire::ReconfigureResponse> response) {
    if (!response || response->error_code != ErrorCode::none) {
      return caller.scope().keep(node.runtime.clock().after(
          forwarding_pause,
          [&node, &caller, request] { forward_changes<Request>(node, caller, request); }));
    }
    caller.scope().keep(node.replicas.when_told(
        response->version,
        [&caller, outcome = std::move(response->outcome)] { caller.reply<Request>(outcome); }));
  };
  caller.scope().keep(node.replicas.controller().send(*request, on_response));
}

template <class Request>
void serve_changes(Node& node, Caller& caller, Changes changes, bool replace) {
  const auto request = std::make_shared<const wire::ReconfigureRequest>(
      wire::ReconfigureRequest{std::move(changes), replace});
  forward_changes<Request>(node, caller, request);
  caller.set_timeout(node.settings.request_timeout, [&caller, request] {
    wire::AlterConfigsResponse response;
    for (const auto& resource : request->changes.resources) {
      response.responses.push_back({ErrorCode::request_timed_out,
                                    "The controller has not confirmed the change.",
                                    resource.resource_type, resource.resource_name});
    }
    caller.reply<Request>(response);
  });
}

void serve_incremental_alter_configs(Node& node, Caller& caller, Changes& request) {
  serve_changes<Changes>(node, caller, std::move(request), false);
}

void serve_alter_configs(Node& node, Caller& caller, wire::AlterConfigsRequest& request) {
  Changes changes{.validate_only = request.validate_only};
  for (auto& [type, name, configs] : request.resources) {
    changes.resources.push_back({type, std::move(name)});
    for (auto& [setting, value] : configs) {
      changes.resources.back().configs.push_back(
          {std::move(setting), wire::ConfigOperation::set, std::move(value)});
    }
  }
  serve_changes<wire::AlterConfigsRequest>(node, caller, std::move(changes), true);
}

std::optional<controller::Refusal> change_resource(controller::Controller& controller,
                                                   const Changes::Resource& resource,
                                                   const wire::ReconfigureRequest& request) {
  using controller::Refusal;
  const auto& [type, name, edits] = resource;
  if (type == wire::ResourceType::topic) {
    if (!wire::is_legal_topic_name(name)) return illegal_topic_name();
    auto config = controller.redesign(name, edits, request.replace);
    if (!config) return config.error();
    if (!request.changes.validate_only) controller.reconfigure(name, std::move(*config));
    return std::nullopt;
  }
  if (type != wire::ResourceType::broker) {
    return Refusal{ErrorCode::invalid_request, "Only topics and brokers have settings."};
  }
  return order_broker_config(resource, request.replace, request.changes.validate_only,
                             controller.view(), controller.requests());
}

void serve_reconfigure(Node& node, Caller& caller, wire::ReconfigureRequest& request) {
  using Request = wire::ReconfigureRequest;
  controller::Controller* controller = node.membership.controller();
  if (controller == nullptr) return caller.reply<Request>({ErrorCode::not_controller});

  std::map<std::pair<wire::ResourceType, std::string_view>, int> mentions;
  for (const auto& [type, name, edits] : request.changes.resources) ++mentions[{type, name}];
  wire::AlterConfigsResponse outcome;
  for (const auto& resource : request.changes.resources) {
    auto& answer = outcome.responses.emplace_back();
    answer = {.resource_type = resource.resource_type, .resource_name = resource.resource_name};
    if (mentions[{resource.resource_type, resource.resource_name}] > 1) {
      set_refusal(answer, {ErrorCode::invalid_request, "The request names this resource twice."});
    } else if (const auto refusal = change_resource(*controller, resource, request)) {
      set_refusal(answer, *refusal);
    }
  }
  caller.scope().keep(controller->when_settled(
      [&caller, controller, outcome = std::move(outcome)](ErrorCode error) {
        caller.reply<Request>({error, outcome, controller->version()});
      }));
}

}  // namespace

void add_alter_config_handlers(ApiTable& apis) {
  apis.add(serve_alter_configs);
  apis.add(serve_incremental_alter_configs);
  apis.add(serve_reconfigure);
}

}  // namespace faultline::broker
