#include <algorithm>
#include <map>

#include "core/wire/topic_name.hpp"
#include "scenarios/model/limits.hpp"
#include "scenarios/model/sections.hpp"

namespace faultline::scenario {
namespace {

std::string read_topic_name(const Input& topic) {
  std::string name = checked_name(topic, topic.key());
  if (!wire::is_legal_topic_name(name)) {
    topic.refuse("a topic's name is made of ASCII letters, digits, '.', '_' and '-'");
  }
  if (name == offsets_topic) {
    topic.refuse("the brokers create this topic; see the offsets.topic settings");
  }
  return name;
}

std::vector<BrokerId> read_replicas(const Input& input, const ClusterSpec& cluster) {
  std::vector<BrokerId> replicas;
  for (const Input& item : input.one_or_more()) {
    const BrokerId broker(item.count(0, limits::brokers));
    if (broker.value < 1 || broker.value > cluster.brokers) {
      item.expected(fmt::format("a broker's number, from 1 to {}", cluster.brokers));
    }
    if (std::ranges::count(replicas, broker) > 0) item.refuse("the broker is listed twice");
    replicas.push_back(broker);
  }
  return replicas;
}

void read_assignment(const Input& input, const ClusterSpec& cluster, TopicSpec& topic) {
  for (const Input& partition : input.items()) {
    if (!partition.is(JsonNode::Type::list)) {
      partition.expected("a list of brokers for each partition, as in [[1, 2], [2, 3]]");
    }
    topic.assignment.push_back(read_replicas(partition, cluster));
    if (topic.assignment.back().size() != topic.assignment.front().size()) {
      partition.refuse("every partition needs the same number of replicas");
    }
  }
  if (topic.assignment.empty()) input.expected("at least one partition");
  topic.partitions = static_cast<std::int32_t>(topic.assignment.size());
  topic.replication_factor = static_cast<std::int16_t>(topic.assignment.front().size());
}

/// The counts come from the topic's own keys, else its assignment, else the brokers' defaults.
void read_layout(const Input& input, const ClusterSpec& cluster, TopicSpec& topic) {
  topic.partitions = cluster.broker.num_partitions;
  topic.replication_factor = cluster.broker.default_replication_factor;
  const auto assignment = input.find("assignment");
  if (assignment) read_assignment(*assignment, cluster, topic);

  const auto read_count = [&](std::string_view key, std::int32_t implied, std::int32_t limit) {
    const auto given = input.find(key);
    const std::int32_t count = given ? given->count(1, limit) : implied;
    if (assignment && count != implied) {
      given->expected(fmt::format("{}, as in the topic's assignment", implied));
    }
    return count;
  };
  topic.partitions = read_count("partitions", topic.partitions, limits::partitions);
  const auto factor = read_count("replication_factor", topic.replication_factor, limits::brokers);
  if (const auto problem = replication_problem(factor, cluster)) {
    input.section("replication_factor").refuse(*problem);
  }
  topic.replication_factor = static_cast<std::int16_t>(factor);
  if (const auto problem = size_problem(topic.partitions, factor)) {
    input.section(assignment ? "assignment" : "partitions").refuse(*problem);
  }
}

TopicSpec read_topic(const Input& input, const ClusterSpec& cluster) {
  TopicSpec topic{.name = read_topic_name(input)};
  input.allow_keys({"partitions", "replication_factor", "assignment", "config", "config_file"});
  read_layout(input, cluster, topic);

  const Config config(input, {SettingOwner::topic});
  topic.config = config.properties(SettingOwner::topic);
  topic.settings = config.accept(parse_topic_settings(topic.config, cluster.broker.topic_defaults));
  warn_of_compaction(config, "cleanup.policy", topic.settings);
  if (topic.settings.min_insync_replicas > topic.replication_factor) {
    config.warn("min.insync.replicas",
                fmt::format("{} is above the replication factor, so {} applies",
                            topic.settings.min_insync_replicas, topic.replication_factor));
  }
  return topic;
}

}  // namespace

std::optional<std::string> size_problem(std::size_t partitions, std::size_t factor) {
  if (partitions <= wire::max_topic_partitions && partitions * factor <= wire::max_topic_replicas) {
    return std::nullopt;
  }
  return fmt::format("above the limit of {} partitions or {} replicas in one topic",
                     wire::max_topic_partitions, wire::max_topic_replicas);
}

void warn_of_compaction(const Config& config, std::string_view setting,
                        const TopicSettings& settings) {
  if (config.has(setting) && settings.cleanup_policy != CleanupPolicy::delete_only) {
    config.warn(setting, "compaction is not modelled, so older records of a key stay in the log");
  }
}

std::vector<TopicSpec> read_topics(const Input& input, const ClusterSpec& cluster) {
  std::vector<TopicSpec> topics;
  std::int64_t partitions = 0;
  std::int64_t replicas = 0;
  std::map<std::string, std::string> by_undotted_name;
  for (const Input& member : input.members()) {
    const TopicSpec& topic = topics.emplace_back(read_topic(member, cluster));
    std::string undotted = topic.name;
    std::ranges::replace(undotted, '.', '_');
    if (const auto [other, added] = by_undotted_name.try_emplace(undotted, topic.name); !added) {
      member.refuse(fmt::format("collides with \"{}\": to Kafka, '.' and '_' are the same here",
                                other->second));
    }
    partitions += topic.partitions;
    replicas += std::int64_t{topic.partitions} * topic.replication_factor;
    if (partitions > limits::partitions || replicas > limits::replicas) {
      member.section("partitions")
          .refuse(fmt::format("takes the topics over the limit of {} partitions or {} replicas",
                              limits::partitions, limits::replicas));
    }
  }
  if (topics.empty()) input.refuse("a scenario needs at least one topic");
  return topics;
}

}  // namespace faultline::scenario
