#include "core/controller/courier.hpp"

namespace faultline::controller {

wire::UpdateClusterRequest changes_since(Revision told, const View& view) {
  wire::UpdateClusterRequest update{.revision = view.revision,
                                    .whole = told < view.topic_removed_at};
  for (const auto& [name, topic] : view.topics) {
    if (topic.announced().empty() || (!update.whole && topic.changed_at <= told)) continue;
    auto& changed = update.topics.emplace_back();
    changed = {.name = name, .id = topic.id, .min_isr = topic.settings.min_insync_replicas};
    for (const auto& [setting, value] : topic.config) changed.config.push_back({setting, value});
    for (const auto& [state, changed_at] : topic.announced()) {
      if (update.whole || changed_at > told) changed.partitions.push_back(state);
    }
  }
  return update;
}

Courier::Courier(Runtime& runtime, const BrokerSettings& settings, wire::BrokerInfo broker,
                 Office office)
    : broker_(std::move(broker)),
      office_(std::move(office)),
      timeout_(settings.controller_socket_timeout),
      connection_(runtime, broker_.for_brokers,
                  {.client_id = fmt::format("controller-{}", settings.broker_id)}),
      retry_(runtime, {5ms, 100ms}, [this] { deliver(); }) {}

void Courier::deliver() {
  if (in_flight_.pending() || retry_.waiting()) return;
  auto update = office_.next_update(broker_.id, told_);
  if (!update) return;
  update->broker_epoch = broker_.epoch;
  in_flight_ = connection_.send(
      *update, timeout_,
      [this, revision = update->revision](const Result<wire::UpdateClusterResponse>& response) {
        if (!response || response->error_code != wire::ErrorCode::none) return retry_.later();
        retry_.reset();
        told_ = revision;
        deliver();
        office_.on_delivered(broker_, *response);
      });
}

}  // namespace faultline::controller
