#include "reports/snapshot.hpp"

#include <nlohmann/json.hpp>

#include "core/settings/names.hpp"
#include "reports/escape.hpp"
#include "reports/text_parts.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::report {
namespace {

using scenario::BrokerState;
using scenario::GroupState;
using scenario::NodeState;
using scenario::ReplicaRole;
using scenario::ReplicaState;

constexpr Named<ReplicaRole> replica_roles[] = {
    {"follower", ReplicaRole::follower},
    {"leader", ReplicaRole::leader},
    {"deposed", ReplicaRole::deposed},
};

const char* zookeeper_role(const scenario::ZooKeeperState& server) {
  return server.leader ? "leader" : "follower";
}

template <class Tag, class Rep>
std::string id_text(Id<Tag, Rep> id) {
  return id.valid() ? std::to_string(id.value) : "-";
}

std::string node_line(const NodeState& node, const std::string& detail, Colour colour) {
  std::string status = node.up ? "up" : "down";
  if (!node.faults.empty()) status += ", under " + scenario::list_of(node.faults, SIZE_MAX);
  const bool troubled = !node.up || !node.faults.empty();
  return fmt::format("{} {}{}{}\n", painted(fmt::format("{:12}", node.name), style::strong, colour),
                     troubled ? painted(status, style::caution, colour) : status,
                     detail.empty() ? "" : "; ", detail);
}

std::string replicas_table(const BrokerState& broker, Colour colour) {
  const auto row = [](const auto&... cells) {
    return fmt::format("  {:22} {:8} {:>5} {:>9} {:>9} {:>9}  {}", cells...);
  };
  std::string rows;
  for (const ReplicaState& replica : broker.replicas) {
    if (is_internal_topic(replica.topic) && replica.end == Offset(0)) continue;
    std::string isr;
    for (const BrokerId member : replica.isr) isr += (isr.empty() ? "" : ",") + id_text(member);
    rows +=
        row(fmt::format("{}-{}", replica.topic, replica.partition),
            name_in(replica_roles, replica.role), id_text(replica.epoch), id_text(replica.start),
            id_text(replica.end), id_text(replica.high_watermark), isr.empty() ? "-" : isr);
    rows += '\n';
  }
  const std::string header = row("replica", "role", "epoch", "start", "end", "watermark", "ISR");
  return rows.empty() ? "" : painted(header, style::faint, colour) + '\n' + rows;
}

std::string broker_text(const BrokerState& broker, Colour colour) {
  std::string detail = broker.registration.valid()
                           ? fmt::format("registered, epoch {:#x}", broker.registration.value)
                           : "not registered";
  if (broker.controller_epoch.valid()) {
    detail += fmt::format("; controller, epoch {}", broker.controller_epoch);
  }
  return node_line(broker.node, detail, colour) + replicas_table(broker, colour);
}

std::string group_text(const GroupState& group, Colour colour) {
  std::string text = fmt::format(
      "{} generation {}{}, at broker-{}\n",
      painted(fmt::format("{:12}", "group " + group.name), style::strong, colour),
      id_text(group.generation), group.rebalancing ? " and rebalancing" : "", group.coordinator);
  for (const auto& [member, partitions] : group.members) {
    text += fmt::format("  {}  {}\n", terminal_text(member),
                        partitions.empty() ? "nothing" : scenario::list_of(partitions, SIZE_MAX));
  }
  return text;
}

template <class Tag, class Rep>
Json id_json(Id<Tag, Rep> id) {
  return id.valid() ? Json(id.value) : Json();
}

Json node_json(const NodeState& node) {
  return {{"name", node.name}, {"up", node.up}, {"faults", node.faults}};
}

Json replica_json(const ReplicaState& replica) {
  Json isr = Json::array();
  for (const BrokerId member : replica.isr) isr.push_back(member.value);
  return {{"topic", replica.topic},
          {"partition", replica.partition},
          {"role", name_in(replica_roles, replica.role)},
          {"epoch", id_json(replica.epoch)},
          {"start", id_json(replica.start)},
          {"end", id_json(replica.end)},
          {"high_watermark", id_json(replica.high_watermark)},
          {"isr", std::move(isr)}};
}

Json broker_json(const BrokerState& broker) {
  Json json = node_json(broker.node);
  json["broker_epoch"] = id_json(broker.registration);
  json["controller_epoch"] = id_json(broker.controller_epoch);
  json["replicas"] = Json::array();
  for (const auto& replica : broker.replicas) json["replicas"].push_back(replica_json(replica));
  return json;
}

Json zookeeper_json(const scenario::ZooKeeperState& server) {
  Json json = node_json(server.node);
  json["role"] = zookeeper_role(server);
  json["zxid"] = server.zxid;
  return json;
}

Json group_json(const GroupState& group) {
  Json members = Json::object();
  for (const auto& [member, partitions] : group.members) members[member] = partitions;
  return {{"name", group.name},
          {"coordinator", id_json(group.coordinator)},
          {"generation", id_json(group.generation)},
          {"rebalancing", group.rebalancing},
          {"members", std::move(members)}};
}

template <class State>
Json list_json(const std::vector<State>& states, Json (*one)(const State&)) {
  Json list = Json::array();
  for (const State& state : states) list.push_back(one(state));
  return list;
}

}  // namespace

std::string snapshot_text(const scenario::Snapshot& snapshot, Colour colour) {
  std::string text = fmt::format("At {}\n", time_stamp(snapshot.at));
  for (const BrokerState& broker : snapshot.brokers) text += broker_text(broker, colour);
  for (const scenario::ZooKeeperState& server : snapshot.zookeepers) {
    text +=
        node_line(server.node,
                  fmt::format("{}, last zxid {:#x}", zookeeper_role(server), server.zxid), colour);
  }
  for (const NodeState& client : snapshot.clients) text += node_line(client, "", colour);
  for (const GroupState& group : snapshot.groups) text += group_text(group, colour);
  return text;
}

Json snapshot_json(const scenario::Snapshot& snapshot) {
  return {{"at_ms", to_millis(snapshot.at)},
          {"brokers", list_json(snapshot.brokers, broker_json)},
          {"zookeepers", list_json(snapshot.zookeepers, zookeeper_json)},
          {"clients", list_json(snapshot.clients, node_json)},
          {"groups", list_json(snapshot.groups, group_json)}};
}

}  // namespace faultline::report
