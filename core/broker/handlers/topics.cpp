#include "core/broker/config_listing.hpp"
#include "core/broker/handlers/controller_requests.hpp"
#include "core/controller/orders.hpp"
#include "core/wire/messages/create_topics.hpp"
#include "core/wire/messages/delete_topics.hpp"

namespace faultline::broker {
namespace {

using controller::Controller;
using controller::Refusal;

/// A request is served until it reaches one of these. Clients ask again for the rest.
constexpr std::size_t max_new_topics = 10'000;
constexpr std::size_t max_new_partitions = 100'000;

Refusal named_twice() {
  return {ErrorCode::invalid_request, "The request names this topic twice."};
}

/// If the changes cannot be confirmed, the outcomes get the reason. So do refusals, since
/// "it exists already" may rest on a change that never comes to be stored.
template <class Request, class Outcomes>
void reply_when_settled(Node& node, Controller* controller, Caller& caller, Duration timeout,
                        typename Request::Response response, Outcomes outcomes) {
  if (controller == nullptr) return caller.reply<Request>(response);
  const auto finish =
      [&caller, outcomes,
       shared = std::make_shared<decltype(response)>(std::move(response))](ErrorCode error) {
        for (auto& outcome : (*shared).*outcomes) {
          if (error == ErrorCode::none) break;
          outcome.error_code = error;
          outcome.error_message.reset();
        }
        caller.reply<Request>(*shared);
      };
  when_carried_out(node, *controller, caller, timeout, finish);
}

void describe_new_topic(wire::CreateTopicsResponse::Topic& outcome, const controller::Topic& topic,
                        const BrokerSettings& settings) {
  outcome.num_partitions = static_cast<std::int32_t>(topic.partitions.size());
  outcome.replication_factor =
      static_cast<std::int16_t>(topic.partitions.front().state.replicas.size());
  outcome.configs.emplace();
  for (auto& config : list_topic_config(topic.config, settings)) {
    outcome.configs->push_back({.name = std::move(config.name),
                                .value = std::move(config.value),
                                .config_source = config.config_source});
  }
}

void serve_create_topics(Node& node, Caller& caller, wire::CreateTopicsRequest& request) {
  Controller* controller = node.membership.controller();
  std::map<std::string, int> mentions;
  for (const auto& wanted : request.topics) ++mentions[wanted.name];

  wire::CreateTopicsResponse response;
  std::size_t partitions = 0;
  for (const auto& wanted : request.topics) {
    const int count = std::exchange(mentions[wanted.name], 0);
    if (count == 0) continue;
    auto& outcome = response.topics.emplace_back();
    outcome.name = wanted.name;
    if (controller == nullptr) {
      set_refusal(outcome, not_the_controller());
    } else if (count > 1) {
      set_refusal(outcome, named_twice());
    } else if (response.topics.size() > max_new_topics || partitions >= max_new_partitions) {
      set_refusal(outcome,
                  {ErrorCode::throttling_quota_exceeded, "Create this topic in another request."});
    } else if (auto topic = controller->design(wanted); !topic) {
      set_refusal(outcome, topic.error());
    } else {
      partitions += topic->partitions.size();
      describe_new_topic(outcome, *topic, node.settings);
      if (request.validate_only) continue;
      outcome.topic_id = topic->id;
      controller->create(wanted.name, std::move(*topic));
    }
  }
  reply_when_settled<wire::CreateTopicsRequest>(node, controller, caller, request.timeout_ms,
                                                std::move(response),
                                                &wire::CreateTopicsResponse::topics);
}

void serve_create_partitions(Node& node, Caller& caller, wire::CreatePartitionsRequest& request) {
  Controller* controller = node.membership.controller();
  std::map<std::string, int> mentions;
  for (const auto& wanted : request.topics) ++mentions[wanted.name];

  wire::CreatePartitionsResponse response;
  std::size_t partitions = 0;
  for (const auto& wanted : request.topics) {
    const int count = std::exchange(mentions[wanted.name], 0);
    if (count == 0) continue;
    auto& outcome = response.results.emplace_back();
    outcome.name = wanted.name;
    if (controller == nullptr) {
      set_refusal(outcome, not_the_controller());
    } else if (count > 1) {
      set_refusal(outcome, named_twice());
    } else if (partitions >= max_new_partitions) {
      set_refusal(outcome,
                  {ErrorCode::throttling_quota_exceeded, "Grow this topic in another request."});
    } else if (const auto refusal = order_partitions(wanted, request.validate_only,
                                                     controller->view(), controller->requests())) {
      set_refusal(outcome, *refusal);
    } else {
      partitions += static_cast<std::size_t>(wanted.count);
    }
  }
  reply_when_settled<wire::CreatePartitionsRequest>(node, controller, caller, request.timeout_ms,
                                                    std::move(response),
                                                    &wire::CreatePartitionsResponse::results);
}

void serve_delete_topics(Node& node, Caller& caller, wire::DeleteTopicsRequest& request) {
  Controller* controller = node.membership.controller();
  for (std::string& name : request.topic_names) request.topics.push_back({.name = std::move(name)});

  std::map<std::pair<std::optional<std::string>, Uuid>, int> mentions;
  for (const auto& [name, id] : request.topics) ++mentions[{name, id}];

  wire::DeleteTopicsResponse response;
  for (const auto& [name, id] : request.topics) {
    const int count = std::exchange(mentions[{name, id}], 0);
    if (count == 0) continue;
    auto& outcome = response.responses.emplace_back();
    outcome = {.name = name, .topic_id = id};
    if (controller == nullptr) {
      set_refusal(outcome, not_the_controller());
    } else if (!node.settings.delete_topic_enable) {
      set_refusal(outcome, {caller.version() < 3 ? ErrorCode::invalid_request
                                                 : ErrorCode::topic_deletion_disabled,
                            "delete.topic.enable is false."});
    } else if (name.has_value() == (id != Uuid{})) {
      set_refusal(outcome, {ErrorCode::invalid_request, "Give a topic's name or its id."});
    } else if (count > 1) {
      set_refusal(outcome, named_twice());
    } else if (const auto removed = controller->remove(name, id)) {
      std::tie(outcome.name, outcome.topic_id) = *removed;
    } else {
      set_refusal(outcome, removed.error());
    }
  }
  reply_when_settled<wire::DeleteTopicsRequest>(node, controller, caller, request.timeout_ms,
                                                std::move(response),
                                                &wire::DeleteTopicsResponse::responses);
}

}  // namespace

void add_topic_handlers(ApiTable& apis) {
  apis.add(serve_create_topics);
  apis.add(serve_create_partitions);
  apis.add(serve_delete_topics);
}

}  // namespace faultline::broker
