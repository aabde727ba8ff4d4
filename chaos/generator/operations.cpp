#include "chaos/generator/operations.hpp"

#include "chaos/generator/section.hpp"
#include "scenarios/model/load.hpp"

namespace faultline::chaos {
namespace {

using scenario::JsonNode;
using scenario::OperationKind;

constexpr const char* late_topic = "refunds";

/// Some of the brokers, in any order.
JsonNode draw_brokers(const scenario::Scenario& world) {
  std::vector<int> left;
  for (int id = 1; id <= world.cluster.all_brokers(); ++id) left.push_back(id);
  JsonNode list{.type = JsonNode::Type::list};
  for (int count = draw::one_of({1, 2, 2, 3, 3, 3, 4}); count > 0 && !left.empty(); --count) {
    const int id = draw::one_of(left);
    std::erase(left, id);
    list.children.push_back(scenario::json_integer(id));
  }
  return list;
}

void draw_reassignment(const scenario::Scenario& world, Section& operation) {
  operation.maybe(30, "partition", {0});
  if (draw::percent(65)) {
    operation.set("replicas", draw_brokers(world));
  } else {
    operation.maybe(50, "replication_factor", {1, 2, 3, 3});
  }
  if (operation.maybe(55, "throttle", {"1kB/s", "4kB/s", "20kB/s"}) && draw::percent(35)) {
    operation.set("cancel_after", draw::any_scale(50ms, 5s));
  }
}

Section draw_new_settings() {
  Section config;
  while (config.node().children.empty()) {
    config.maybe(35, "min.insync.replicas", {1, 2, 2, 3});
    config.maybe(25, "segment.bytes", {600, 5000});
    config.maybe(15, "retention.ms", {2000, -1});
    config.maybe(15, "flush.messages", {1, 1000});
    config.maybe(15, "cleanup.policy", {"compact", "delete", "compact,delete"});
  }
  return config;
}

Section draw_operation(const scenario::Scenario& world, Duration at) {
  using enum OperationKind;
  const auto kind = draw::weighted<OperationKind>({{12, reassign},
                                                   {3, add_broker},
                                                   {3, retire_broker},
                                                   {3, add_partitions},
                                                   {3, elect_leaders},
                                                   {2, rolling_restart},
                                                   {3, set_config},
                                                   {2, reset_offsets},
                                                   {2, delete_records},
                                                   {2, create_topic},
                                                   {2, delete_topic}});
  Section operation;
  operation.set("at", at);
  operation.set("kind", std::string(name(kind)).c_str());
  // Most go where the faults do.
  const char* topic = (draw::percent(75) ? world.topics.front() : world.topics.back()).name.c_str();
  if (kind != add_broker && kind != retire_broker && kind != rolling_restart) {
    operation.set("topic", topic);
  }
  switch (kind) {
    case reassign: draw_reassignment(world, operation); break;
    case retire_broker:
      operation.set("broker", draw::number(1, world.cluster.all_brokers()));
      operation.maybe(30, "throttle", {"10kB/s"});
      break;
    case add_partitions:
      operation.set("partitions", world.find_topic(topic)->all_partitions() + draw::number(1, 2));
      break;
    case elect_leaders: operation.maybe(20, "election", {"unclean"}); break;
    case rolling_restart: operation.maybe(40, "downtime", {500ms, 2000ms}); break;
    case set_config: operation.set("config", draw_new_settings()); break;
    case reset_offsets:
      operation.set("group", "billing");
      operation.set("to", draw::one_of({"earliest", "latest"}));
      break;
    case create_topic:
      operation.set("topic", late_topic);
      operation.set("partitions", draw::one_of({1, 2}));
      operation.set("replication_factor", draw::one_of({2, 3}));
      break;
    case delete_topic: operation.set("topic", world.topics.back().name.c_str()); break;
    case add_broker:
    case delete_records: break;
  }
  return operation;
}

/// It starts about when its topic is created, but may come first.
void add_late_clients(JsonNode& document, Duration at) {
  Section producer;
  producer.set("topic", late_topic);
  producer.set("rate", 4);
  producer.set("start", at - draw::time(0s, std::min<Duration>(at, 1s)));
  document.member("producers").set(fmt::format("{}-app", late_topic), producer.node());
  const JsonNode* groups = document.find("groups");
  if (groups == nullptr || !draw::percent(60)) return;
  JsonNode& group = document.member("groups").children.back();
  group.member("topics").children.push_back(scenario::json_string(late_topic));
}

}  // namespace

void draw_operations(const scenario::Scenario& world, JsonNode& document) {
  scenario::Scenario so_far = world;
  document.set("operations", {.type = JsonNode::Type::list});
  const Duration gap = world.duration / draw::one_of({2, 4, 8});
  for (Duration at = draw::time(1s, 6s); at < world.duration; at += draw::time(10ms, 2 * gap)) {
    JsonNode extended = document;
    const JsonNode operation = draw_operation(so_far, at).node();
    extended.member("operations").children.push_back(operation);
    if (operation.find("kind")->text == name(OperationKind::create_topic))
      add_late_clients(extended, at);
    // The loader knows best what the cluster can do by then. One topic stays, to be judged.
    auto loaded = scenario::load_document(extended, "a generated scenario");
    if (!loaded) continue;
    const scenario::Operation& drawn = loaded->scenario.operations.back();
    if (drawn.kind == OperationKind::delete_topic && drawn.topic == world.topics.front().name)
      continue;
    document = std::move(extended);
    so_far = std::move(loaded->scenario);
  }
}

}  // namespace faultline::chaos
