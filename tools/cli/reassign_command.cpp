#include <algorithm>
#include <set>

#include "core/controller/placement.hpp"
#include "core/controller/reassignment_rules.hpp"
#include "core/settings/text.hpp"
#include "tools/cli/partition_file.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/cli/tool_session.hpp"

namespace faultline::cli {
namespace {

using client::Admin;
using wire::ConfigOperation;
using wire::ResourceType;

constexpr ToolOption reassign_options[] = {
    {"--generate", nullptr, "Propose a reassignment, and start nothing"},
    {"--execute", nullptr, "Start the reassignment"},
    {"--verify", nullptr, "Say how far it is, and remove the throttles once nothing moves"},
    {"--cancel", nullptr, "Cancel it, and remove the throttles"},
    {"--list", nullptr, "List the reassignments that are under way"},
    {"--topics-to-move-json-file", "FILE", R"(For --generate: {"topics":[{"topic":"t"}]})"},
    {"--broker-list", "1,2,3", "For --generate: the brokers to move to"},
    {"--disable-rack-aware", nullptr, "For --generate: ignore racks"},
    {"--reassignment-json-file", "FILE", "The reassignment, as --generate prints it"},
    {"--throttle", "BYTES", "For --execute: the most that a broker sends or fetches in a second"},
    {"--additional", nullptr, "For --execute: go ahead although others are under way"},
    {"--preserve-throttles", nullptr, "For --verify and --cancel: leave the throttles"},
};

constexpr AbsentOption absent_from_reassign[] = {
    {"--replica-alter-log-dirs-throttle", "a broker has one log directory"},
    {"--zookeeper", "give a broker's address to --bootstrap-server"},
};

constexpr auto leader_replicas = "leader.replication.throttled.replicas";
constexpr auto follower_replicas = "follower.replication.throttled.replicas";
constexpr auto leader_rate = "leader.replication.throttled.rate";
constexpr auto follower_rate = "follower.replication.throttled.rate";

/// Only their replicas and reassignments are filled in.
using Partitions = std::map<TopicPartition, wire::PartitionState>;

Partitions moving_partitions(ToolSession& session) {
  Partitions moving;
  for (const auto& [name, listed] :
       session.call<Admin::Reassignments>(&Admin::list_reassignments)) {
    moving[name] = {.replicas = listed.replicas,
                    .reassignment = {{listed.adding_replicas, listed.removing_replicas}}};
  }
  return moving;
}

/// Those that are moving, and all of `topics`.
Partitions survey(ToolSession& session, const std::vector<std::string>& topics) {
  Partitions found = moving_partitions(session);
  for (const std::string& name : topics) {
    for (const auto& partition : session.topic(name).partitions) {
      found.insert({{name, partition.partition_index}, {.replicas = partition.replica_nodes}});
    }
  }
  return found;
}

std::vector<std::string> topics_of(const Assignments& plan) {
  std::vector<std::string> topics;
  for (const auto& [name, replicas] : plan) {
    if (topics.empty() || topics.back() != name.topic) topics.push_back(name.topic);
  }
  return topics;
}

Partitions survey(ToolSession& session, const Assignments& plan) {
  Partitions found = survey(session, topics_of(plan));
  for (const auto& [name, replicas] : plan) {
    if (!found.contains(name)) throw ToolError(fmt::format("There is no partition {}.", name));
  }
  return found;
}

bool any_moves(const Partitions& partitions) {
  return std::ranges::any_of(
      partitions, [](const auto& entry) { return entry.second.reassignment.has_value(); });
}

std::map<BrokerId, std::string> racks_of_live_brokers(ToolSession& session) {
  std::map<BrokerId, std::string> racks;
  for (const auto& broker :
       session.call<client::ClusterDescription>(&Admin::describe_cluster).brokers) {
    racks[broker.node_id] = broker.rack.value_or("");
  }
  return racks;
}

ToolError no_live_broker(BrokerId id) {
  return ToolError{fmt::format("There is no live broker {}.", id)};
}

void generate(const ToolArguments& arguments) {
  const auto topics = read_topics_file(arguments.text("--topics-to-move-json-file"));
  std::set<BrokerId> wanted;
  for (const std::string_view id : split(arguments.text("--broker-list"), ',')) {
    wanted.emplace(static_cast<std::int32_t>(parse_integer("--broker-list", id, 0)));
  }
  ToolSession session(consumer_settings(arguments));
  const auto racks = racks_of_live_brokers(session);
  std::vector<wire::BrokerInfo> brokers;
  for (const BrokerId id : wanted) {
    if (!racks.contains(id)) throw no_live_broker(id);
    brokers.push_back(
        {.id = id, .rack = arguments.has("--disable-rack-aware") ? "" : racks.at(id)});
  }

  const Partitions found = survey(session, topics);
  Assignments current;
  Assignments proposed;
  for (const std::string& topic : topics) {
    const std::size_t factor = controller::target_of(found.at({topic, 0})).size();
    if (factor > brokers.size()) {
      throw ToolError(fmt::format("Topic '{}' needs {} brokers.", topic, factor));
    }
    const auto count = std::distance(found.find({topic, 0}), found.upper_bound({topic, INT32_MAX}));
    TopicPartition name{topic};
    for (auto& replicas : controller::place_replicas(brokers, count, factor, proposed.size())) {
      current[name] = controller::origin_of(found.at(name));
      proposed[name] = std::move(replicas);
      ++name.partition;
    }
  }
  print(
      fmt::format("Current partition replica assignment\n{}\n\n"
                  "Proposed partition reassignment configuration\n{}\n",
                  format_assignments(current), format_assignments(proposed)));
}

/// A null value removes the settings.
void set_pair(ToolSession& session, ResourceType type, const std::string& entity,
              const std::array<std::pair<const char*, std::optional<std::string>>, 2>& settings) {
  std::vector<wire::ConfigEdit> edits;
  for (const auto& [name, value] : settings) {
    edits.push_back({name, value ? ConfigOperation::set : ConfigOperation::remove, value});
  }
  session.call<Admin::Done>(&Admin::alter_configs, type, entity, edits);
}

void set_rates(ToolSession& session, const std::set<BrokerId>& brokers,
               const std::optional<std::string>& rate) {
  for (const BrokerId broker : brokers) {
    set_pair(session, ResourceType::broker, std::to_string(broker.value),
             {{{leader_rate, rate}, {follower_rate, rate}}});
  }
}

/// As Kafka's script does it: the old replicas as leaders, and the new ones as followers.
void throttle(ToolSession& session, const Partitions& partitions, std::int64_t rate) {
  constexpr std::size_t longest_list = 10'000;
  std::map<std::string, std::pair<std::string, std::string>> lists;
  std::set<BrokerId> brokers;
  for (const auto& [name, state] : partitions) {
    if (!state.reassignment) continue;
    auto& [leaders, followers] = lists[name.topic];
    for (const BrokerId replica : state.replicas) {
      std::string& list = wire::contains(state.reassignment->adding, replica) ? followers : leaders;
      if (list != "*")
        list += fmt::format("{}{}:{}", list.empty() ? "" : ",", name.partition, replica);
      if (list.size() > longest_list) list = "*";
      brokers.insert(replica);
    }
  }
  set_rates(session, brokers, std::to_string(rate));
  for (const auto& [topic, pair] : lists) {
    set_pair(session, ResourceType::topic, topic,
             {{{leader_replicas, pair.first}, {follower_replicas, pair.second}}});
  }
  print(
      fmt::format("The inter-broker throttle limit was set to {} B/s. Run --verify until it "
                  "removes the throttle.\n",
                  rate));
}

void remove_throttles(ToolSession& session, const Assignments& plan) {
  std::set<BrokerId> brokers;
  for (const auto& [id, rack] : racks_of_live_brokers(session)) brokers.insert(id);
  for (const auto& [name, replicas] : plan) brokers.insert(replicas.begin(), replicas.end());
  print(fmt::format("Clearing broker-level throttles on brokers {}\n",
                    format_brokers({brokers.begin(), brokers.end()})));
  set_rates(session, brokers, std::nullopt);
  for (const std::string& topic : topics_of(plan)) {
    print(fmt::format("Clearing topic-level throttles on topic {}\n", topic));
    set_pair(session, ResourceType::topic, topic,
             {{{leader_replicas, {}}, {follower_replicas, {}}}});
  }
}

void submit(ToolSession& session, const Admin::Targets& targets, std::string_view verb) {
  const auto outcomes = session.call<Admin::PartitionOutcomes>(&Admin::reassign, targets);
  const std::string accepted = partitions_with(outcomes, wire::ErrorCode::none);
  if (!accepted.empty()) {
    print(fmt::format("Successfully {} partition reassignments for {}\n", verb, accepted));
  }
  throw_failures(outcomes);
}

void execute(ToolSession& session, const Assignments& plan, std::optional<std::int64_t> rate,
             bool additional) {
  Partitions partitions = survey(session, plan);
  if (any_moves(partitions) && !additional) {
    throw ToolError("A reassignment is under way. Add --additional to go ahead.");
  }
  const auto live = racks_of_live_brokers(session);
  Assignments current;
  for (const auto& [name, target] : plan) {
    wire::PartitionState& state = partitions.at(name);
    for (const BrokerId id : target) {
      if (!live.contains(id) && !wire::contains(state.replicas, id)) throw no_live_broker(id);
    }
    current[name] = controller::origin_of(state);
    state = controller::retarget(state, target);
  }
  print(
      fmt::format("Current partition replica assignment\n\n{}\n\n"
                  "Save this to use as the --reassignment-json-file option during rollback\n",
                  format_assignments(current)));
  if (rate) throttle(session, partitions, *rate);
  submit(session, {plan.begin(), plan.end()}, "started");
}

void verify(ToolSession& session, const Assignments& plan, bool keep_throttles) {
  Partitions partitions = survey(session, plan);
  const auto is_astray = [&](const auto& wanted) {
    const wire::PartitionState& state = partitions.at(wanted.first);
    return !state.reassignment && state.replicas != wanted.second;
  };
  if (std::ranges::any_of(plan, is_astray)) {
    // The broker that described it may not have heard yet that it has arrived.
    session.run_until([] { return false; }, 500ms);
    partitions = survey(session, plan);
  }
  print("Status of partition reassignment:\n");
  for (const auto& wanted : plan) {
    const auto& [name, target] = wanted;
    const wire::PartitionState& state = partitions.at(name);
    if (!is_astray(wanted)) {
      print(fmt::format("Reassignment of partition {} is {}.\n", name,
                        state.reassignment ? "still in progress" : "completed"));
      continue;
    }
    print(
        fmt::format("There is no active reassignment of partition {}, but replica set is {} "
                    "rather than {}.\n",
                    name, format_brokers(state.replicas), format_brokers(target)));
  }
  if (!keep_throttles && !any_moves(partitions)) remove_throttles(session, plan);
  if (std::ranges::any_of(plan, is_astray))
    throw ToolError("Not every partition is where the file says.");
}

void cancel(ToolSession& session, const Assignments& plan, bool keep_throttles) {
  Admin::Targets cancellations;
  for (const auto& [name, state] : moving_partitions(session)) {
    if (plan.contains(name)) cancellations[name] = std::nullopt;
  }
  if (cancellations.empty()) print("None of the specified partition reassignments are active.\n");
  submit(session, cancellations, "cancelled");
  if (!keep_throttles) remove_throttles(session, plan);
}

void list(ToolSession& session) {
  const Partitions moving = moving_partitions(session);
  print(moving.empty() ? "No partition reassignments found.\n"
                       : "Current partition reassignments:\n");
  for (const auto& [name, state] : moving) {
    const auto part = [](std::string_view label, const wire::BrokerIds& brokers) {
      return brokers.empty() ? "" : fmt::format(" {}: {}.", label, format_brokers(brokers));
    };
    print(fmt::format("{}:{}{}{}\n", name, part("replicas", state.replicas),
                      part("adding", state.reassignment->adding),
                      part("removing", state.reassignment->removing)));
  }
}

void run_reassign(const ToolArguments& arguments) {
  const std::string_view action =
      arguments.one_of({"--generate", "--execute", "--verify", "--cancel", "--list"});
  arguments.only_with("--generate",
                      {"--topics-to-move-json-file", "--broker-list", "--disable-rack-aware"});
  arguments.only_with("--execute", {"--throttle", "--additional"});
  if (action != "--cancel") arguments.only_with("--verify", {"--preserve-throttles"});
  for (const auto* other : {"--generate", "--list"})
    arguments.exclude(other, "--reassignment-json-file");
  if (action == "--generate") return generate(arguments);

  const auto rate = arguments.number("--throttle", 0, INT64_MAX);
  const Assignments plan = action == "--list"
                               ? Assignments()
                               : read_assignments_file(arguments.text("--reassignment-json-file"));
  ToolSession session(consumer_settings(arguments));
  if (action == "--list") return list(session);
  if (action == "--execute") return execute(session, plan, rate, arguments.has("--additional"));
  (action == "--verify" ? verify : cancel)(session, plan, arguments.has("--preserve-throttles"));
}

}  // namespace

const Tool reassign_tool{"reassign", "Move partitions to other brokers", reassign_options,
                         run_reassign, absent_from_reassign};

}  // namespace faultline::cli
