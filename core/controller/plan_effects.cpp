#include <algorithm>

#include "core/controller/plan.hpp"
#include "core/controller/topic_design.hpp"

namespace faultline::controller {
namespace {

void announce_anew(Topic& topic, Revision revision) {
  topic.changed_at = revision;
  for (auto& partition : topic.partitions) partition.changed_at = revision;
}

void doom(const std::string& name, View& view, Requests& requests) {
  view.topics.at(name).deleting = true;
  view.topic_removed_at = view.revision;
  requests.topics_to_delete.erase(name);
  requests.configs.erase(name);
  requests.partitions_to_add.erase(name);
  const auto of_topic = [&](const TopicPartition& partition) { return partition.topic == name; };
  const auto for_topic = [&](const auto& entry) { return of_topic(entry.first); };
  std::erase_if(requests.struck_replicas, for_topic);
  std::erase_if(requests.reassignments, for_topic);
  std::erase_if(requests.preferred_elections, of_topic);
  std::erase_if(requests.unclean_elections, of_topic);
}

void apply_growth(const std::string& name, const std::vector<BrokerIds>& written, View& view,
                  Requests& requests) {
  grow(view.topics.at(name), written);
  // More may have been asked for while these were being written.
  auto& wanted = requests.partitions_to_add.at(name);
  wanted.erase(wanted.begin(), wanted.begin() + std::ssize(written));
  if (wanted.empty()) requests.partitions_to_add.erase(name);
}

void apply_partition_change(const Plan::PartitionChange& change, View& view) {
  Topic& topic = view.topics.at(change.topic);
  const bool was_whole = topic.whole();
  topic.partitions.at(change.decision.state.index) = {change.decision.state, view.revision};
  topic.changed_at = view.revision;
  if (topic.whole() && !was_whole) announce_anew(topic, view.revision);
}

void apply_config(const std::string& name, const NewConfig& written, View& view,
                  Requests& requests) {
  Topic& topic = view.topics.at(name);
  topic.config = written.config;
  topic.settings = written.settings;
  announce_anew(topic, view.revision);
  // Another change may have come while this one was being written.
  if (requests.configs.at(name).config == written.config) requests.configs.erase(name);
}

}  // namespace

void Requests::settle() {
  proposals.clear();
  rebalance_leaders = false;
  reassignments.clear();
  preferred_elections.clear();
  unclean_elections.clear();
  focus = {.everything = false};
}

void apply(const Plan& plan, View& view, Requests& requests) {
  ++view.revision;
  for (const auto& [name, topic] : plan.new_topics) {
    view.topics.emplace(name, topic);
    requests.topics_to_create.erase(name);
  }
  for (const std::string& name : plan.doomed_topics) doom(name, view, requests);
  for (const auto& [name, partitions_left] : plan.shrinking_topics) {
    view.topics.at(name).partitions.resize(partitions_left);
    if (partitions_left == 0) view.topics.erase(name);
  }
  for (const auto& change : plan.partitions) apply_partition_change(change, view);
  for (const auto& [name, added] : plan.new_partitions) apply_growth(name, added, view, requests);
  for (const auto& [name, config] : plan.configs) apply_config(name, config, view, requests);
  for (const auto& [broker, config] : plan.broker_configs) {
    view.broker_configs[broker] = config;
    view.has_broker_configs = true;
    if (requests.broker_configs.at(broker) == config) requests.broker_configs.erase(broker);
  }
  for (const auto& [broker, epoch] : plan.handled) view.handled[broker] = epoch;
}

}  // namespace faultline::controller
