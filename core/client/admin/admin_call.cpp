#include "core/client/admin/admin_call.hpp"

#include <algorithm>

namespace faultline::client {

AdminCall::AdminCall(Admin& admin)
    : admin_(admin),
      retry_(admin.runtime_, retry_backoff(admin.settings_),
             [this] { wanted() ? attempt() : destroy(); }),
      deadline_(admin.runtime_.clock().after(admin.api_timeout_, [this] {
        fail({wire::ErrorCode::request_timed_out,
              last_obstacle_ ? fmt::format("timed out, last with {}", *last_obstacle_)
                             : "timed out waiting for a broker"});
      })) {}

void AdminCall::begin() {
  if (!std::exchange(begun_, true) && wanted()) attempt();
}

void AdminCall::find_leaders(const std::vector<TopicPartition>& partitions,
                             std::function<void(const Metadata&)> then) {
  std::vector<wire::MetadataRequest::Topic> topics;
  for (const auto& [topic, index] : partitions) {
    if (topics.empty() || topics.back().name != topic) topics.push_back({.name = topic});
  }
  ask(any_broker(), wire::MetadataRequest{.topics = topics, .allow_auto_topic_creation = false},
      [topics, then = std::move(then)](const wire::MetadataResponse& response) {
        Metadata leaders;
        for (const auto& topic : topics) leaders.track(*topic.name);
        leaders.apply(response);
        then(leaders);
      });
}

void AdminCall::retry(wire::ErrorCode obstacle) {
  last_obstacle_ = obstacle;
  requests_.cancel_all();
  admin_.cluster_.refresh();
  retry_.later();
}

void AdminCall::stumble(wire::ErrorCode error, const std::optional<std::string>& message) {
  if (wire::retriable(error)) return retry(error);
  fail({error, message.value_or(wire::name(error))});
}

void AdminCall::destroy() {
  auto& calls = admin_.calls_;
  calls.erase(std::ranges::find_if(calls, [this](const auto& call) { return call.get() == this; }));
}

}  // namespace faultline::client
