#include "core/client/cluster_view.hpp"

#include <algorithm>

#include "core/runtime/assert.hpp"

namespace faultline::client {
namespace {

/// How well a connection suits a request that any broker can answer. Less is better.
struct Suitability {
  /// Of those that failed lately, the one that has had longest to recover is best.
  std::optional<Instant> failed_at;
  std::size_t load = 0;
  bool avoided = false;
  bool must_connect = true;

  auto operator<=>(const Suitability&) const = default;
};

Suitability suitability_of(const BrokerConnection* connection, const BrokerConnection* avoid,
                           Instant failures_count_from) {
  if (connection == nullptr) return {};
  const bool avoided = connection == avoid;
  const auto failed_at = connection->failed_at();
  return {.failed_at = failed_at >= failures_count_from ? failed_at : std::nullopt,
          .load = connection->in_flight() + (avoided ? 1 : 0),
          .avoided = avoided,
          .must_connect = !connection->ready()};
}

/// The best of `count` candidates, of which there is at least one. Chance settles a tie.
template <class Rate>
std::pair<std::size_t, Suitability> most_suitable(std::size_t count, Random& random, Rate rate) {
  const std::size_t first = random.below(count);
  std::pair best(first, rate(first));
  for (std::size_t step = 1; step < count; ++step) {
    const std::size_t index = (first + step) % count;
    if (const Suitability rating = rate(index); rating < best.second) best = {index, rating};
  }
  return best;
}

}  // namespace

Backoff retry_backoff(const ClientSettings& settings) {
  return {settings.retry_backoff, settings.retry_backoff_max};
}

ClusterView::ClusterView(Runtime& runtime, ClientSettings settings, std::function<void()> on_change,
                         bool allow_auto_create_topics)
    : runtime_(runtime),
      settings_(std::move(settings)),
      on_change_(std::move(on_change)),
      allow_auto_create_topics_(allow_auto_create_topics),
      bootstrap_connections_(settings_.bootstrap_servers.size()),
      next_refresh_allowed_at_(runtime.clock().now()),
      refresh_timer_(runtime.clock(), [this] { ask(); }) {
  FAULTLINE_ASSERT(!settings_.bootstrap_servers.empty(), "a client needs a bootstrap server");
}

const TopicView& ClusterView::track(const std::string& topic) {
  if (metadata_.topic(topic) == nullptr) refresh();
  return metadata_.track(topic);
}

void ClusterView::refresh() {
  if (std::exchange(refresh_wanted_, true) || request_.pending()) return;
  refresh_timer_.expire_by(next_refresh_allowed_at_);
}

void ClusterView::observe_epoch(const TopicPartition& partition, LeaderEpoch epoch) {
  if (!metadata_.observe_epoch(partition, epoch)) return;
  runtime_.probe("client.epoch-ahead-of-metadata");
  refresh();
}

BrokerConnection& ClusterView::connection(BrokerId broker) {
  auto& slot = connections_[broker];
  if (slot) return *slot;
  const Endpoint* endpoint = metadata_.endpoint(broker);
  FAULTLINE_ASSERT(endpoint != nullptr, "the metadata has never named broker {}", broker);
  return shared_connection(slot, *endpoint);
}

std::unique_ptr<BrokerConnection> ClusterView::separate_connection(const Endpoint& endpoint) const {
  return std::make_unique<BrokerConnection>(runtime_, endpoint, settings_);
}

BrokerConnection& ClusterView::best_connection(const BrokerConnection* avoid) {
  const Instant lately = runtime_.clock().now() - settings_.request_timeout;
  const std::vector<BrokerId>& brokers = metadata_.brokers();
  std::optional<std::pair<std::size_t, Suitability>> known;
  if (!brokers.empty()) {
    known = most_suitable(brokers.size(), runtime_.random(), [&](std::size_t index) {
      const auto found = connections_.find(brokers[index]);
      return suitability_of(found == connections_.end() ? nullptr : found->second.get(), avoid,
                            lately);
    });
    if (!known->second.failed_at) return connection(brokers[known->first]);
  }

  const auto [server, rating] =
      most_suitable(bootstrap_connections_.size(), runtime_.random(), [&](std::size_t index) {
        return suitability_of(bootstrap_connections_[index].get(), avoid, lately);
      });
  if (known && known->second < rating) return connection(brokers[known->first]);
  if (known) runtime_.probe("client.bootstraps-again");
  return shared_connection(bootstrap_connections_[server], settings_.bootstrap_servers[server]);
}

BrokerConnection& ClusterView::shared_connection(std::unique_ptr<BrokerConnection>& slot,
                                                 const Endpoint& endpoint) {
  if (slot) return *slot;
  slot = std::make_unique<BrokerConnection>(runtime_, endpoint, settings_, [this, &slot] {
    if (slot->failed_at()) refresh();
    announce_change();
  });
  return *slot;
}

void ClusterView::ask() {
  if (!std::exchange(refresh_wanted_, false))
    fruitless_refreshes_ = 0;  // only its age called for it
  wire::MetadataRequest request{.allow_auto_topic_creation = allow_auto_create_topics_};
  request.topics.emplace();
  for (const auto& entry : metadata_.topics()) request.topics->push_back({.name = entry.first});

  BrokerConnection& asked = best_connection(fruitless_connection_);
  request_ = asked.send(
      request, settings_.request_timeout,
      [this, &asked](const Result<wire::MetadataResponse>& answer) { on_answer(asked, answer); });
}

void ClusterView::on_answer(const BrokerConnection& asked,
                            const Result<wire::MetadataResponse>& response) {
  const bool news = response && metadata_.apply(*response);
  fruitless_refreshes_ = news ? 0 : fruitless_refreshes_ + 1;
  fruitless_connection_ = news ? nullptr : &asked;
  if (news) {
    for (auto& [broker, shared] : connections_) shared->move_to(*metadata_.endpoint(broker));
  }

  const Instant now = runtime_.clock().now();
  next_refresh_allowed_at_ =
      now + retry_backoff(settings_).pause(std::max(fruitless_refreshes_, 1), runtime_.random());
  if (!response || response->brokers.empty() || metadata_.incomplete()) refresh_wanted_ = true;
  refresh_timer_.start_at(
      refresh_wanted_ ? next_refresh_allowed_at_
                      : std::max(next_refresh_allowed_at_, now + settings_.metadata_max_age));
  if (response) announce_change();
}

void ClusterView::announce_change() {
  const auto on_change = on_change_;  // a copy, since the call may destroy this view
  if (on_change) on_change();
}

}  // namespace faultline::client
