#include "core/broker/handlers/controller_requests.hpp"
#include "core/controller/orders.hpp"
#include "core/wire/messages/list_partition_reassignments.hpp"

namespace faultline::broker {
namespace {

void serve_alter_reassignments(Node& node, Caller& caller,
                               wire::AlterPartitionReassignmentsRequest& request) {
  using Request = wire::AlterPartitionReassignmentsRequest;
  controller::Controller* controller = node.membership.controller();
  if (controller == nullptr)
    return caller.reply<Request>({.error_code = ErrorCode::not_controller});

  // Each entry for a topic would cost a walk over its partitions.
  std::map<std::string, std::vector<Request::Partition>> by_topic;
  for (auto& [name, partitions] : request.topics) {
    std::ranges::move(partitions, std::back_inserter(by_topic[name]));
  }
  const auto response = std::make_shared<Request::Response>();
  for (auto& [name, partitions] : by_topic) {
    const Request::Topic wanted{name, std::move(partitions)};
    const auto verdicts = order_reassignments(wanted, controller->view(), controller->requests());
    response->topics.push_back({name});
    for (std::size_t i = 0; i < verdicts.size(); ++i) {
      auto& outcome = response->topics.back().partitions.emplace_back();
      outcome.partition_index = wanted.partitions[i].partition_index;
      if (const auto& refusal = verdicts[i]) set_refusal(outcome, *refusal);
    }
  }
  when_carried_out(node, *controller, caller, request.timeout_ms,
                   [&caller, response](ErrorCode error) {
                     if (error != ErrorCode::none) *response = {.error_code = error};
                     caller.reply<Request>(*response);
                   });
}

wire::ListPartitionReassignmentsResponse list_reassignments(
    const wire::ListPartitionReassignmentsRequest& request, const controller::View& view) {
  wire::ListPartitionReassignmentsResponse response;
  const auto list = [&](const std::string& topic, const wire::PartitionState* state) {
    if (state == nullptr || !state->reassignment) return;
    auto& topics = response.topics;
    if (topics.empty() || topics.back().name != topic) topics.push_back({topic});
    topics.back().partitions.push_back({state->index, state->replicas, state->reassignment->adding,
                                        state->reassignment->removing});
  };
  if (request.topics) {
    for (const auto& [name, indexes] : *request.topics) {
      for (const std::int32_t index : indexes) list(name, find_partition(view, {name, index}));
    }
    return response;
  }
  for (const auto& [name, topic] : view.topics) {
    for (const auto& partition : topic.announced()) list(name, &partition.state);
  }
  return response;
}

void serve_list_reassignments(Node& node, Caller& caller,
                              wire::ListPartitionReassignmentsRequest& request) {
  using Request = wire::ListPartitionReassignmentsRequest;
  controller::Controller* controller = node.membership.controller();
  if (controller == nullptr)
    return caller.reply<Request>({.error_code = ErrorCode::not_controller});
  // Tools go on to compare metadata with this, so that must not be older.
  caller.scope().keep(node.replicas.when_told(
      controller->version(), [&caller, response = list_reassignments(request, controller->view())] {
        caller.reply<Request>(response);
      }));
  caller.set_timeout(
      request.timeout_ms > 0ms ? request.timeout_ms : node.settings.request_timeout,
      [&caller] { caller.reply<Request>({.error_code = ErrorCode::request_timed_out}); });
}

using Elections = wire::ElectLeadersRequest;

void refuse_elections(Caller& caller, const Elections& request, ErrorCode error) {
  wire::ElectLeadersResponse response{.error_code = error};
  // Version 0 has no error for the whole.
  for (const auto& [name, indexes] : request.topics.value_or(std::vector<Elections::Topic>())) {
    response.topics.push_back({name});
    for (const std::int32_t index : indexes) {
      response.topics.back().partitions.push_back({index, error});
    }
  }
  caller.reply<Elections>(response);
}

std::vector<Elections::Topic> every_partition(const controller::View& view) {
  std::vector<Elections::Topic> topics;
  for (const auto& [name, topic] : view.topics) {
    if (topic.announced().empty()) continue;
    topics.push_back({name});
    for (const auto& partition : topic.announced()) {
      topics.back().partitions.push_back(partition.state.index);
    }
  }
  return topics;
}

/// Those that were ordered are still without an error.
wire::ElectLeadersResponse order_elections(const Elections& request,
                                           controller::Controller& controller) {
  wire::ElectLeadersResponse response;
  for (const auto& [name, indexes] :
       request.topics ? *request.topics : every_partition(controller.view())) {
    response.topics.push_back({name});
    for (const std::int32_t index : indexes) {
      const auto refusal = order_election({name, index}, request.election_type, controller.view(),
                                          controller.requests());
      if (refusal && !request.topics) continue;
      auto& outcome = response.topics.back().partitions.emplace_back();
      outcome.partition_index = index;
      if (refusal) set_refusal(outcome, *refusal);
    }
  }
  return response;
}

void serve_elect_leaders(Node& node, Caller& caller, Elections& request) {
  const wire::ElectionType type = request.election_type;
  if (type != wire::ElectionType::preferred && type != wire::ElectionType::unclean) {
    return refuse_elections(caller, request, ErrorCode::invalid_request);
  }
  controller::Controller* controller = node.membership.controller();
  if (controller == nullptr) return refuse_elections(caller, request, ErrorCode::not_controller);

  const auto response =
      std::make_shared<wire::ElectLeadersResponse>(order_elections(request, *controller));
  // The results are read as the controller settles, before anything else can move a leader.
  caller.scope().keep(controller->when_settled([response, controller, type](ErrorCode error) {
    if (error != ErrorCode::none) return;
    for (auto& [name, outcomes] : response->topics) {
      for (auto& outcome : outcomes) {
        if (outcome.error_code != ErrorCode::none) continue;
        const auto failure =
            election_result({name, outcome.partition_index}, type, controller->view());
        if (failure) set_refusal(outcome, *failure);
      }
    }
  }));
  when_carried_out(
      node, *controller, caller, request.timeout_ms,
      [&caller, response, asked = std::make_shared<Elections>(request)](ErrorCode error) {
        if (error != ErrorCode::none) return refuse_elections(caller, *asked, error);
        caller.reply<Elections>(*response);
      });
}

}  // namespace

void add_partition_handlers(ApiTable& apis) {
  apis.add(serve_alter_reassignments);
  apis.add(serve_list_reassignments);
  apis.add(serve_elect_leaders);
}

}  // namespace faultline::broker
