#include "scenarios/model/client_keys.hpp"

#include <set>

#include "core/settings/text.hpp"
#include "scenarios/model/limits.hpp"
#include "scenarios/model/units.hpp"

namespace faultline::scenario {
namespace {

constexpr Named<ClientDefaults> client_libraries[] = {
    {"java", ClientDefaults::java},
    {"librdkafka", ClientDefaults::librdkafka},
};

}  // namespace

ClientDefaults read_library(const Input& client) {
  const auto defaults = client.find("defaults");
  return defaults ? defaults->choice("client library", client_libraries) : ClientDefaults::java;
}

std::string read_client_name(const Input& client) {
  std::string name = checked_name(client, client.key());
  if (name == "broker" || name == "zookeeper") {
    client.refuse(fmt::format("its instances would be taken for servers, such as {}-1", name));
  }
  return name;
}

std::string read_rack(const Input& client, const ClusterSpec& cluster) {
  const auto rack = client.find("rack");
  if (!rack) return {};
  const std::vector<std::string_view> racks(cluster.racks.begin(), cluster.racks.end());
  return cluster.racks[rack->one_of("rack", racks)];
}

const std::string& read_topic_reference(const Input& input, const Scenario& scenario) {
  const TopicSpec* topic = scenario.find_topic(input.text());
  return (topic ? *topic : scenario.topics[input.one_of("topic", names_in(scenario.topics))]).name;
}

std::optional<Input> find_topic_key(const Input& part, std::string_view key,
                                    const Scenario& scenario) {
  return scenario.topics.size() == 1 ? part.find(key) : part.required(key);
}

Duration read_start(const Input& client, const Scenario& scenario, std::string_view if_too_late) {
  const auto given = client.find("start");
  const Duration start = given ? given->duration() : Duration::zero();
  if (start >= scenario.duration) {
    given->warn(fmt::format("{}, since the duration is {}", if_too_late,
                            format_duration(scenario.duration)));
  }
  return start;
}

std::optional<Duration> read_interval(const Input& client, std::string_view key) {
  const auto interval = client.find(key);
  return interval ? std::optional(interval->duration(limits::shortest_interval)) : std::nullopt;
}

std::vector<std::string> read_subscription(const Input& topics, const Scenario& scenario) {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  for (const Input& item : topics.one_or_more()) {
    names.push_back(read_topic_reference(item, scenario));
    if (!seen.insert(item.text()).second) item.refuse(quote(item.text()) + " is listed twice");
  }
  return names;
}

void read_members(const Input& client, std::string_view count_key, const Scenario& scenario,
                  GroupSpec& group) {
  if (const auto count = client.find(count_key)) {
    group.consumers = count->count(1, limits::clients);
    if (group.consumers > scenario.cluster.broker.groups.group_max_size) {
      count->refuse("above the brokers' group.max.size");
    }
  }
  if (const auto time = client.find("process_time")) group.process_time = time->duration();
  group.start = read_start(client, scenario, "the run does not wait for this group");
  group.restart_every = read_interval(client, "restart_every");
  group.rack = read_rack(client, scenario.cluster);
}

ConsumerSettings member_settings(const Config& config, Properties properties, const Input& client,
                                 const Scenario& scenario) {
  properties.try_emplace("auto.offset.reset", "earliest");
  if (properties.try_emplace("group.id", client.key()).first->second != client.key()) {
    config.warn("group.id", "ignored, since a group's id is its name in the scenario");
  }
  ConsumerSettings settings =
      config.accept(parse_consumer_settings(properties, read_library(client)));
  settings.group_id = client.key();

  const GroupSettings& coordinator = scenario.cluster.broker.groups;
  if (settings.session_timeout < coordinator.group_min_session_timeout ||
      settings.session_timeout > coordinator.group_max_session_timeout) {
    config.refuse("session.timeout.ms",
                  fmt::format("must be from {} to {}: the brokers' group.min.session.timeout.ms "
                              "and group.max.session.timeout.ms",
                              to_millis(coordinator.group_min_session_timeout),
                              to_millis(coordinator.group_max_session_timeout)));
  }
  return settings;
}

ProducerSettings writer_settings(const Config& config, const Properties& properties,
                                 const Input& client, const Scenario& scenario) {
  ProducerSettings settings =
      config.accept(parse_producer_settings(properties, read_library(client)));
  if (settings.transactional_id.empty()) return settings;

  const TransactionSettings& coordinator = scenario.cluster.broker.transactions;
  if (settings.transaction_timeout > coordinator.max_timeout) {
    config.refuse("transaction.timeout.ms",
                  fmt::format("must be at most {}: the brokers' transaction.max.timeout.ms",
                              to_millis(coordinator.max_timeout)));
  }
  const std::int16_t factor = coordinator.state_log_replication_factor;
  if (const auto problem = replication_problem(factor, scenario.cluster)) {
    client.refuse("transaction.state.log.replication.factor: " + *problem);
  }
  if (const auto problem = size_problem(coordinator.state_log_num_partitions, factor)) {
    client.refuse("transaction.state.log.num.partitions: " + *problem);
  }
  for (const ProducerSpec* other : scenario.writers()) {
    if (other->settings.transactional_id != settings.transactional_id) continue;
    config.refuse(
        "transactional.id",
        fmt::format("\"{}\" has it too, and the two would fence each other", other->name));
  }
  return settings;
}

void limit_clients(const Input& latest, std::int32_t clients) {
  if (clients <= limits::clients) return;
  latest.refuse(fmt::format("takes the scenario over the limit of {} clients", limits::clients));
}

}  // namespace faultline::scenario
