#include <algorithm>
#include <map>

#include "core/wire/topic_name.hpp"
#include "scenarios/model/limits.hpp"
#include "scenarios/model/sections.hpp"

namespace faultline::scenario {
namespace {

std::string checked_topic_name(const Input& where, const std::string& name) {
  if (!wire::is_legal_topic_name(checked_name(where, name))) {
    where.refuse("a topic's name is made of ASCII letters, digits, '.', '_' and '-'");
  }
  if (is_internal_topic(name)) {
    where.refuse(fmt::format("the brokers create this topic; see the {} settings",
                             name == offsets_topic ? "offsets.topic" : "transaction.state.log"));
  }
  return name;
}

std::string undotted(std::string name) {
  std::ranges::replace(name, '.', '_');
  return name;
}

[[noreturn]] void refuse_collision(const Input& where, std::string_view other) {
  where.refuse(fmt::format("collides with \"{}\": to Kafka, '.' and '_' are the same here", other));
}

/// Counts up partitions and replicas, and refuses the topic that takes them over a limit.
struct Census {
  std::int64_t partitions = 0;
  std::int64_t replicas = 0;

  void add(const Input& where, const TopicSpec& topic) {
    partitions += topic.all_partitions();
    replicas += std::int64_t{topic.all_partitions()} * topic.replication_factor;
    if (partitions <= limits::partitions && replicas <= limits::replicas) return;
    where.refuse(fmt::format("takes the topics over the limit of {} partitions or {} replicas",
                             limits::partitions, limits::replicas));
  }
};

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

}  // namespace

TopicSpec read_topic(const Input& input, const Input& where_named, const std::string& name,
                     const ClusterSpec& cluster) {
  TopicSpec topic{.name = checked_topic_name(where_named, name)};
  read_layout(input, cluster, topic);

  const Config config(input, {SettingOwner::topic});
  topic.config = config.properties(SettingOwner::topic);
  topic.settings = config.accept(parse_topic_settings(topic.config, cluster.broker.topic_defaults));
  if (topic.settings.min_insync_replicas > topic.replication_factor) {
    config.warn("min.insync.replicas",
                fmt::format("{} is above the replication factor, so {} applies",
                            topic.settings.min_insync_replicas, topic.replication_factor));
  }
  if (const auto header = input.find("id_header")) {
    topic.id_header = checked_name(*header, header->text());
  }
  return topic;
}

std::optional<std::string> size_problem(std::size_t partitions, std::size_t factor) {
  if (partitions <= wire::max_topic_partitions && partitions * factor <= wire::max_topic_replicas) {
    return std::nullopt;
  }
  return fmt::format("above the limit of {} partitions or {} replicas in one topic",
                     wire::max_topic_partitions, wire::max_topic_replicas);
}

void refuse_collisions(const Input& latest, const std::vector<TopicSpec>& topics) {
  const auto first = std::ranges::find(topics, undotted(topics.back().name),
                                       [](const TopicSpec& topic) { return undotted(topic.name); });
  if (&*first != &topics.back()) refuse_collision(latest, first->name);
}

void limit_partitions(const Input& latest, const std::vector<TopicSpec>& topics) {
  Census census;
  for (const TopicSpec& topic : topics) census.add(latest, topic);
}

std::vector<TopicSpec> read_topics(const Input& input, const ClusterSpec& cluster) {
  std::vector<TopicSpec> topics;
  Census census;
  std::map<std::string, std::string> by_undotted_name;
  for (const Input& member : input.members()) {
    member.allow_keys(
        {"partitions", "replication_factor", "assignment", "id_header", "config", "config_file"});
    const TopicSpec& topic = topics.emplace_back(read_topic(member, member, member.key(), cluster));
    const auto [other, added] = by_undotted_name.try_emplace(undotted(topic.name), topic.name);
    if (!added) refuse_collision(member, other->second);
    census.add(member.section("partitions"), topic);
  }
  if (topics.empty()) input.refuse("a scenario needs at least one topic");
  return topics;
}

}  // namespace faultline::scenario
