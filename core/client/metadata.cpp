#include "core/client/metadata.hpp"

#include <algorithm>

namespace faultline::client {

std::optional<Endpoint> to_endpoint(const std::string& host, std::int32_t port) {
  if (port < 0 || port > UINT16_MAX) return std::nullopt;
  return Endpoint{host, static_cast<std::uint16_t>(port)};
}

const TopicView& Metadata::track(const std::string& topic) { return topics_[topic]; }

const TopicView* Metadata::topic(std::string_view name) const {
  const auto found = topics_.find(name);
  return found == topics_.end() ? nullptr : &found->second;
}

Leader Metadata::leader(const TopicPartition& partition) const {
  const TopicView* view = topic(partition.topic);
  if (view == nullptr || !view->has(partition.partition)) return {};
  return view->leaders[partition.partition];
}

const Endpoint* Metadata::endpoint(BrokerId broker) const {
  const auto found = endpoints_.find(broker);
  return found == endpoints_.end() ? nullptr : &found->second;
}

bool Metadata::incomplete() const {
  return std::ranges::any_of(topics_, [](const auto& entry) {
    const TopicView& view = entry.second;
    if (view.error != wire::ErrorCode::none) return wire::retriable(view.error);
    const auto leaderless = [](const Leader& leader) { return !leader.id.valid(); };
    return view.leaders.empty() || std::ranges::any_of(view.leaders, leaderless);
  });
}

bool Metadata::apply(const wire::MetadataResponse& response) {
  // A broker that has just started knows of nothing, not even itself.
  if (response.brokers.empty()) return false;
  bool changed = apply_brokers(response.brokers);
  changed |= std::exchange(controller_, response.controller_id) != response.controller_id;
  for (const auto& described : response.topics) changed |= apply_topic(described);
  return changed;
}

bool Metadata::observe_epoch(const TopicPartition& partition, LeaderEpoch epoch) {
  const auto found = topics_.find(partition.topic);
  if (found == topics_.end() || !found->second.has(partition.partition)) return false;
  Leader& known = found->second.leaders[partition.partition];
  // A broker that gives no epochs could never confirm this one.
  if (!known.epoch.valid() || epoch <= known.epoch) return false;
  known = {.epoch = epoch};
  return true;
}

bool Metadata::apply_brokers(const std::vector<wire::MetadataResponse::Broker>& brokers) {
  bool moved = false;
  std::vector<BrokerId> live;
  for (const auto& broker : brokers) {
    const auto address = to_endpoint(broker.host, broker.port);
    if (!address || !broker.node_id.valid()) continue;
    moved |= std::exchange(endpoints_[broker.node_id], *address) != *address;
    live.push_back(broker.node_id);
  }
  std::ranges::sort(live);
  return std::exchange(live_, live) != live || moved;
}

bool Metadata::apply_topic(const wire::MetadataResponse::Topic& described) {
  const auto found = topics_.find(described.name.value_or(""));
  if (found == topics_.end()) return false;
  TopicView& view = found->second;
  const TopicView before = view;

  view.error = described.error_code;
  if (view.error != wire::ErrorCode::none) return view != before;
  // A topic that was deleted and made again starts its epochs over.
  if (std::exchange(view.id, described.topic_id) != described.topic_id) view.leaders.clear();
  view.leaders.resize(std::max(view.leaders.size(), described.partitions.size()));
  for (const auto& partition : described.partitions) {
    if (!view.has(partition.partition_index)) continue;
    Leader& known = view.leaders[partition.partition_index];
    if (partition.leader_epoch.valid() && partition.leader_epoch < known.epoch) continue;
    known.epoch = std::max(known.epoch, partition.leader_epoch);
    known.id = endpoints_.contains(partition.leader_id) ? partition.leader_id : BrokerId();
  }
  return view != before;
}

}  // namespace faultline::client
