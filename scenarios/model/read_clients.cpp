#include <algorithm>
#include <set>

#include "core/settings/text.hpp"
#include "scenarios/model/limits.hpp"
#include "scenarios/model/sections.hpp"
#include "scenarios/model/units.hpp"

namespace faultline::scenario {
namespace {

constexpr Named<ClientDefaults> client_libraries[] = {
    {"java", ClientDefaults::java},
    {"librdkafka", ClientDefaults::librdkafka},
};

constexpr Duration shortest_interval = 10ms;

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

/// Clients of a scenario with one topic need not name it.
std::optional<Input> find_topic_key(const Input& client, std::string_view key,
                                    const Scenario& scenario) {
  return scenario.topics.size() == 1 ? client.find(key) : client.required(key);
}

std::optional<double> read_rate(const Input& input, std::int32_t record_size) {
  if (input.is(JsonNode::Type::number)) return input.number(0.001, 1e8);
  const std::string_view text =
      input.is(JsonNode::Type::string) ? input.text() : std::string_view();
  if (text == "max") return std::nullopt;
  if (!parse_bytes_per_second(text)) {
    input.expected(R"(a number of records a second, a rate such as "5MB/s", or "max")");
  }
  if (record_size == 0) input.refuse("a rate in bytes needs a size above 0");
  return static_cast<double>(input.bytes_per_second()) / record_size;
}

void read_records(const Input& input, ProducerSpec& producer) {
  if (const auto size = input.find("size")) {
    producer.size = static_cast<std::int32_t>(size->bytes(0, limits::record_bytes));
  }
  if (const auto rate = input.find("rate")) {
    producer.records_per_s = read_rate(*rate, producer.size);
  }
  if (const auto keys = input.find("keys")) producer.keys = keys->count(0, INT32_MAX);
  if (const auto share = input.find("compressibility")) {
    producer.compressibility = share->number(0, 1);
  }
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
  return interval ? std::optional(interval->duration(shortest_interval)) : std::nullopt;
}

void read_schedule(const Input& input, const Scenario& scenario, ProducerSpec& producer) {
  producer.start = read_start(input, scenario, "the producer never sends");
  if (const auto stop = input.find("stop")) {
    producer.stop = stop->duration();
    if (producer.stop <= producer.start) stop->expected("a time after the producer's start");
  }
  if (input.find("active") || input.find("idle")) {
    producer.spells = {input.required("active").duration(shortest_interval),
                       input.required("idle").duration()};
  }
  producer.restart_every = read_interval(input, "restart_every");
}

ProducerSpec read_producer(const Input& input, const Scenario& scenario) {
  ProducerSpec producer{.name = read_client_name(input)};
  input.allow_keys({"topic", "count", "rate", "size", "keys", "compressibility", "start", "stop",
                    "active", "idle", "restart_every", "rack", "defaults", "config",
                    "config_file"});
  const auto topic = find_topic_key(input, "topic", scenario);
  producer.topic = topic ? read_topic_reference(*topic, scenario) : scenario.topics.front().name;
  if (const auto count = input.find("count")) producer.count = count->count(1, limits::clients);
  read_records(input, producer);
  read_schedule(input, scenario, producer);
  producer.rack = read_rack(input, scenario.cluster);

  const ClientDefaults library = read_library(input);
  const Config config(input, {SettingOwner::producer}, library);
  producer.settings =
      config.accept(parse_producer_settings(config.properties(SettingOwner::producer), library));
  return producer;
}

/// Exact for a given rate. A producer at "max" is reckoned at what its link carries, up to a rate
/// that a client reaches with ease.
double records_offered(const ProducerSpec& producer, const Scenario& scenario) {
  constexpr double easy_records_per_s = 100'000;
  const double link =
      static_cast<double>(scenario.cluster.network.bytes_per_s) / std::max(producer.size, 1);
  const Duration active =
      producer.spells.active_within(std::min(producer.stop, scenario.duration) - producer.start);
  return producer.records_per_s.value_or(std::min(link, easy_records_per_s)) * producer.count *
         to_seconds(active);
}

ConsumerSettings read_consumer_settings(const Input& input, const GroupSettings& coordinator) {
  const ClientDefaults library = read_library(input);
  const Config config(input, {SettingOwner::consumer}, library);
  Properties properties = config.properties(SettingOwner::consumer);
  properties.try_emplace("auto.offset.reset", "earliest");
  if (properties.try_emplace("group.id", input.key()).first->second != input.key()) {
    config.warn("group.id", "ignored, since a group's id is its name in the scenario");
  }
  ConsumerSettings settings = config.accept(parse_consumer_settings(properties, library));
  settings.group_id = input.key();

  // The coordinator would turn every member away, and the run would never reach time 0.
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

std::vector<std::string> read_subscription(const Input& group, const Scenario& scenario) {
  const auto listed = find_topic_key(group, "topics", scenario);
  if (!listed) return {scenario.topics.front().name};
  std::vector<std::string> topics;
  std::set<std::string_view> seen;
  for (const Input& item : listed->one_or_more()) {
    topics.push_back(read_topic_reference(item, scenario));
    if (!seen.insert(item.text()).second) item.refuse(quote(item.text()) + " is listed twice");
  }
  return topics;
}

GroupSpec read_group(const Input& input, const Scenario& scenario) {
  GroupSpec group{.name = read_client_name(input)};
  input.allow_keys({"topics", "consumers", "process_time", "start", "restart_every",
                    "check_lag_every", "rack", "defaults", "config", "config_file"});
  const GroupSettings& coordinator = scenario.cluster.broker.groups;
  group.topics = read_subscription(input, scenario);
  if (const auto consumers = input.find("consumers")) {
    group.consumers = consumers->count(1, limits::clients);
    if (group.consumers > coordinator.group_max_size) {
      consumers->refuse("above the brokers' group.max.size");
    }
  }
  if (const auto time = input.find("process_time")) group.process_time = time->duration();
  group.start = read_start(input, scenario, "the run does not wait for this group");
  group.restart_every = read_interval(input, "restart_every");
  group.check_lag_every = read_interval(input, "check_lag_every");
  group.rack = read_rack(input, scenario.cluster);
  group.settings = read_consumer_settings(input, coordinator);
  return group;
}

void limit_clients(const Input& latest, std::int32_t clients) {
  if (clients <= limits::clients) return;
  latest.refuse(fmt::format("takes the scenario over the limit of {} clients", limits::clients));
}

}  // namespace

ClientDefaults read_library(const Input& client) {
  const auto defaults = client.find("defaults");
  return defaults ? defaults->choice("client library", client_libraries) : ClientDefaults::java;
}

std::vector<ProducerSpec> read_producers(const Input& input, const Scenario& scenario) {
  std::vector<ProducerSpec> producers;
  std::int32_t clients = 0;
  double records = 0;
  for (const Input& member : input.members()) {
    const ProducerSpec& producer = producers.emplace_back(read_producer(member, scenario));
    limit_clients(member, clients += producer.count);
    records += records_offered(producer, scenario);
    if (records > static_cast<double>(limits::records)) {
      member.section("rate").refuse(
          fmt::format("takes the run to about {:.0f} records, over the limit of {}; lower the "
                      "rate, the count or the duration",
                      records, limits::records));
    }
  }
  return producers;
}

std::vector<GroupSpec> read_groups(const Input& input, const Scenario& scenario) {
  std::vector<GroupSpec> groups;
  std::int32_t clients = 0;
  for (const ProducerSpec& producer : scenario.producers) clients += producer.count;
  for (const Input& member : input.members()) {
    limit_clients(member, clients += groups.emplace_back(read_group(member, scenario)).consumers);
  }
  return groups;
}

}  // namespace faultline::scenario
