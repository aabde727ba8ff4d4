#include "core/replication/cluster_image.hpp"

#include <algorithm>

namespace faultline::replication {
namespace {

Properties to_properties(const std::vector<wire::UpdateClusterRequest::Setting>& settings) {
  Properties properties;
  for (const auto& [name, value] : settings) properties[name] = value;
  return properties;
}

}  // namespace

ClusterImage::Fit ClusterImage::fit_of(const wire::UpdateClusterRequest& update) const {
  if (update.controller_epoch < controller_epoch_) return Fit::deposed;
  const bool same_controller = update.controller_epoch == controller_epoch_;
  if (same_controller && update.revision <= revision_) return Fit::overtaken;
  if (!same_controller && !update.whole) return Fit::lacks_basis;
  for (const auto& changed : update.topics) {
    const Topic* held = update.whole ? nullptr : topic(changed.name);
    std::int64_t count = held != nullptr ? std::ssize(held->partitions) : 0;
    for (const wire::PartitionState& state : changed.partitions) {
      if (state.index < 0 || state.index > count) return Fit::lacks_basis;
      if (state.index == count) ++count;
    }
  }
  return Fit::next;
}

void ClusterImage::apply(const wire::UpdateClusterRequest& update) {
  controller_ = update.controller;
  controller_epoch_ = update.controller_epoch;
  revision_ = update.revision;
  brokers_ = update.brokers;
  broker_config_ = {};
  if (const auto& config = update.broker_config) {
    broker_config_ = {to_properties(config->own), to_properties(config->shared)};
  }
  if (update.whole) topics_.clear();
  for (const auto& changed : update.topics) {
    Topic& held = topics_[changed.name];
    held.id = changed.id;
    held.min_isr = changed.min_isr;
    held.config = to_properties(changed.config);
    for (const wire::PartitionState& state : changed.partitions) {
      if (state.index == std::ssize(held.partitions)) held.partitions.emplace_back();
      held.partitions[state.index] = state;
    }
  }
}

const wire::BrokerInfo* ClusterImage::broker(BrokerId id) const {
  const auto found = std::ranges::find(brokers_, id, &wire::BrokerInfo::id);
  return found == brokers_.end() ? nullptr : &*found;
}

const ClusterImage::Topic* ClusterImage::topic(std::string_view name) const {
  const auto found = topics_.find(name);
  return found == topics_.end() ? nullptr : &found->second;
}

const wire::PartitionState* ClusterImage::partition(std::string_view topic_name,
                                                    std::int32_t index) const {
  const Topic* found = topic(topic_name);
  if (found == nullptr || index < 0 || index >= std::ssize(found->partitions)) return nullptr;
  return &found->partitions[index];
}

}  // namespace faultline::replication
