#include "core/controller/znodes.hpp"

#include <nlohmann/json.hpp>

#include <charconv>

#include "core/runtime/uuid.hpp"

namespace faultline::controller::znode {
namespace {

using Json = nlohmann::json;

constexpr std::string_view client_scheme = "PLAINTEXT://";
constexpr std::string_view broker_scheme = "INTERNAL://";

/// Runs `read` on the parsed text. A missing key or a wrong type gives none.
template <class Read>
auto read_json(std::string_view text, Read read) -> decltype(read(Json())) {
  try {
    return read(Json::parse(text));
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

std::string to_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json ids_to_json(const wire::BrokerIds& ids) {
  Json list = Json::array();
  for (const BrokerId id : ids) list.push_back(id.value);
  return list;
}

wire::BrokerIds ids_from_json(const Json& list) {
  wire::BrokerIds ids;
  for (const Json& id : list) ids.emplace_back(id.get<std::int32_t>());
  return ids;
}

std::optional<Endpoint> find_endpoint(const Json& urls, std::string_view scheme) {
  for (const Json& entry : urls) {
    const auto url = entry.get<std::string>();
    const std::size_t colon = url.rfind(':');
    if (!url.starts_with(scheme) || colon < scheme.size()) continue;
    if (const auto port = parse_number(url.substr(colon + 1))) {
      return Endpoint{url.substr(scheme.size(), colon - scheme.size()),
                      static_cast<std::uint16_t>(*port)};
    }
  }
  return std::nullopt;
}

/// One partition's entry in a topic's "adding_replicas" or "removing_replicas".
wire::BrokerIds ids_listed(const Json& topic, const char* field, const std::string& partition) {
  const auto lists = topic.find(field);
  if (lists == topic.end() || !lists->contains(partition)) return {};
  return ids_from_json(lists->at(partition));
}

/// As a member of a JSON object: "19999":[1,2],
std::size_t listed_size(const wire::BrokerIds& ids) {
  std::size_t size = ids.empty() ? 0 : 10;
  for (const BrokerId id : ids) {
    size += 2;
    for (std::int32_t rest = id.value; rest >= 10; rest /= 10) ++size;
  }
  return size;
}

std::string timestamp(WallTime now) { return std::to_string(now.time_since_epoch().count()); }

}  // namespace

std::string broker(BrokerId id) { return fmt::format("{}/{}", brokers, id); }
std::string handled_broker(BrokerId id) { return fmt::format("{}/{}", handled_brokers, id); }
std::string broker_config(BrokerId id) {
  return fmt::format("{}/{}", broker_configs, id.valid() ? std::to_string(id.value) : "<default>");
}
std::string topic(std::string_view name) { return fmt::format("{}/{}", topics, name); }
std::string topic_config(std::string_view name) { return fmt::format("/config/topics/{}", name); }
std::string doomed_topic(std::string_view name) {
  return fmt::format("{}/{}", doomed_topics, name);
}
std::string partitions(std::string_view topic) {
  return fmt::format("{}/{}/partitions", topics, topic);
}
std::string partition(std::string_view topic, std::int32_t index) {
  return fmt::format("{}/{}", partitions(topic), index);
}
std::string partition_state(std::string_view topic, std::int32_t index) {
  return partition(topic, index) + "/state";
}

std::vector<Node> initial_tree(const Uuid& cluster) {
  return {
      {"/brokers"},        {brokers},
      {handled_brokers},   {topics},
      {"/config"},         {"/config/topics"},
      {"/admin"},          {doomed_topics},
      {producer_id_block}, {controller_epoch, "0"},
      {"/cluster"},        {cluster_id, to_text({{"version", "1"}, {"id", format_uuid(cluster)}})}};
}

std::optional<std::int64_t> parse_number(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<std::string> parse_cluster_id(std::string_view text) {
  return read_json(
      text, [](const Json& json) { return std::optional(json.at("id").get<std::string>()); });
}

std::string format_controller(BrokerId id, WallTime now) {
  return to_text({{"version", 2},
                  {"brokerid", id.value},
                  {"timestamp", timestamp(now)},
                  {"kraftControllerEpoch", -1}});
}

std::string format_registration(const Registration& registration, WallTime now) {
  const wire::BrokerInfo& info = registration.broker;
  Json json{
      {"version", 5},
      {"host", info.for_clients.host},
      {"port", info.for_clients.port},
      {"endpoints", Json::array({fmt::format("{}{}", client_scheme, info.for_clients),
                                 fmt::format("{}{}", broker_scheme, info.for_brokers)})},
      {"listener_security_protocol_map", {{"PLAINTEXT", "PLAINTEXT"}, {"INTERNAL", "PLAINTEXT"}}},
      {"jmx_port", -1},
      {"timestamp", timestamp(now)},
      {"features", Json::object()},
      {"intact_since", registration.intact_since.value}};
  if (!info.rack.empty()) json["rack"] = info.rack;
  return to_text(json);
}

std::optional<Registration> parse_registration(std::string_view text) {
  return read_json(text, [](const Json& json) -> std::optional<Registration> {
    const auto for_clients = find_endpoint(json.at("endpoints"), client_scheme);
    const auto for_brokers = find_endpoint(json.at("endpoints"), broker_scheme);
    if (!for_clients || !for_brokers) return std::nullopt;
    return Registration{.broker = {.rack = json.value("rack", ""),
                                   .for_clients = *for_clients,
                                   .for_brokers = *for_brokers},
                        .intact_since = BrokerEpoch(json.at("intact_since").get<std::int64_t>())};
  });
}

std::size_t assignment_size(const wire::PartitionState& state) {
  const std::size_t size = listed_size(state.replicas);
  if (!state.reassignment) return size;
  return size + listed_size(state.reassignment->adding) + listed_size(state.reassignment->removing);
}

std::size_t assignment_size(const Topic& topic) {
  std::size_t size = 0;
  for (const auto& partition : topic.partitions) size += assignment_size(partition.state);
  return size;
}

std::string format_topic(const Topic& topic) {
  Json json{{"version", 3},
            {"topic_id", format_uuid(topic.id)},
            {"adding_replicas", Json::object()},
            {"removing_replicas", Json::object()}};
  for (const auto& [state, changed_at] : topic.partitions) {
    const std::string key = std::to_string(state.index);
    json["partitions"][key] = ids_to_json(state.replicas);
    if (!state.reassignment) continue;
    const auto& [adding, removing] = *state.reassignment;
    if (!adding.empty()) json["adding_replicas"][key] = ids_to_json(adding);
    if (!removing.empty()) json["removing_replicas"][key] = ids_to_json(removing);
  }
  if (topic.grown_from > 0) json["grown_from"] = topic.grown_from;
  return to_text(json);
}

std::optional<Topic> parse_topic(std::string_view text) {
  return read_json(text, [](const Json& json) -> std::optional<Topic> {
    const auto id = parse_uuid(json.at("topic_id").get<std::string>());
    const Json& assignment = json.at("partitions");
    if (!id || assignment.empty()) return std::nullopt;
    Topic topic{.id = *id, .grown_from = json.value("grown_from", std::size_t{0})};
    if (topic.grown_from > assignment.size()) return std::nullopt;
    for (std::int32_t index = 0; index < std::ssize(assignment); ++index) {
      const std::string key = std::to_string(index);
      wire::PartitionState state{.index = index, .replicas = ids_from_json(assignment.at(key))};
      wire::Reassignment move{ids_listed(json, "adding_replicas", key),
                              ids_listed(json, "removing_replicas", key)};
      // It comes from somewhere, and heads for somewhere.
      if (std::max(move.adding.size(), move.removing.size()) >= state.replicas.size()) {
        return std::nullopt;
      }
      if (move != wire::Reassignment()) state.reassignment = std::move(move);
      topic.partitions.push_back({std::move(state)});
    }
    return topic;
  });
}

std::string format_config(const Properties& config) {
  Json values = Json::object();
  for (const auto& [name, value] : config) values[name] = value;
  return to_text({{"version", 1}, {"config", std::move(values)}});
}

std::optional<Properties> parse_config(std::string_view text) {
  return read_json(text, [](const Json& json) {
    Properties config;
    for (const auto& item : json.at("config").items()) {
      config[item.key()] = item.value().get<std::string>();
    }
    return std::optional(config);
  });
}

std::string format_state(const wire::PartitionState& state, ControllerEpoch written_in) {
  Json json{{"version", 1},
            {"leader", state.leader.value},
            {"leader_epoch", state.leader_epoch.value},
            {"controller_epoch", written_in.value},
            {"isr", ids_to_json(state.isr)}};
  if (!state.eligible.empty()) json["elr"] = ids_to_json(state.eligible);
  if (!state.struck.empty()) json["last_known_elr"] = ids_to_json(state.struck);
  if (state.last_leader.valid()) json["last_known_leader"] = state.last_leader.value;
  return to_text(json);
}

std::optional<wire::PartitionState> parse_state(std::string_view text,
                                                wire::PartitionState assigned) {
  return read_json(text, [&](const Json& json) {
    assigned.leader = BrokerId(json.at("leader").get<std::int32_t>());
    assigned.leader_epoch = LeaderEpoch(json.at("leader_epoch").get<std::int32_t>());
    assigned.isr = ids_from_json(json.at("isr"));
    assigned.eligible = ids_from_json(json.value("elr", Json::array()));
    assigned.struck = ids_from_json(json.value("last_known_elr", Json::array()));
    assigned.last_leader = BrokerId(json.value("last_known_leader", -1));
    return std::optional(std::move(assigned));
  });
}

std::string format_producer_id_block(BrokerId owner, ProducerId first, ProducerId last) {
  return to_text({{"version", 1},
                  {"broker", owner.value},
                  {"block_start", std::to_string(first.value)},
                  {"block_end", std::to_string(last.value)}});
}

std::optional<ProducerId> parse_next_producer_id(std::string_view text) {
  if (text.empty()) return ProducerId(0);
  return read_json(text, [](const Json& json) -> std::optional<ProducerId> {
    const auto last = parse_number(json.at("block_end").get<std::string>());
    if (!last) return std::nullopt;
    return ProducerId(*last).next();
  });
}

}  // namespace faultline::controller::znode
