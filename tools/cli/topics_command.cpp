#include <algorithm>

#include "core/runtime/uuid.hpp"
#include "core/settings/text.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/cli/tool_session.hpp"

namespace faultline::cli {
namespace {

using client::Admin;
/// Without replicas for a partition that is not being reassigned.
using Move = Admin::Reassignments::mapped_type;

constexpr ToolOption topics_options[] = {
    {"--create", nullptr, "Create a topic"},
    {"--list", nullptr, "List topics"},
    {"--describe", nullptr, "Show topics' partitions, leaders and ISRs"},
    {"--alter", nullptr, "Add partitions to topics"},
    {"--delete", nullptr, "Delete topics"},
    {"--topic", "NAME", "The topic; but for --create, several may be separated by commas"},
    {"--partitions", "N", "How many in all; for --create by default the broker's num.partitions"},
    {"--replication-factor", "N", "For --create; by default the broker's"},
    {"--replica-assignment", "1:2,2:3", "For --create and --alter: each partition's brokers"},
    {"--config", "NAME=VALUE", "For --create: a topic setting; may be repeated"},
    {"--if-not-exists", nullptr, "For --create: succeed if the topic exists"},
    {"--if-exists", nullptr, "Succeed if a topic to describe, alter or delete does not exist"},
    {"--exclude-internal", nullptr, "Leave out internal topics"},
    {"--topics-with-overrides", nullptr, "Describe only topics with settings of their own"},
    {"--under-replicated-partitions", nullptr,
     "Describe only partitions with a replica out of sync"},
    {"--unavailable-partitions", nullptr, "Describe only partitions without a leader"},
    {"--under-min-isr-partitions", nullptr, "Describe only partitions under min.insync.replicas"},
    {"--at-min-isr-partitions", nullptr, "Describe only partitions at min.insync.replicas"},
};

constexpr AbsentOption absent_from_topics[] = {
    {"--zookeeper", "give a broker's address to --bootstrap-server"},
};

std::vector<wire::BrokerIds> read_assignment(const ToolArguments& arguments) {
  std::vector<wire::BrokerIds> assignment;
  if (!arguments.has("--replica-assignment")) return assignment;
  for (const std::string_view replicas : split(arguments.text("--replica-assignment"), ',')) {
    assignment.emplace_back();
    for (const std::string_view id : split(replicas, ':')) {
      assignment.back().emplace_back(parse_integer("--replica-assignment", id, 0));
    }
  }
  return assignment;
}

Admin::NewTopic read_new_topic(const ToolArguments& arguments) {
  arguments.exclude("--replica-assignment", "--partitions");
  arguments.exclude("--replica-assignment", "--replication-factor");
  Admin::NewTopic topic{
      .name = checked_topic_name(arguments.text("--topic")),
      .num_partitions = static_cast<std::int32_t>(arguments.number("--partitions", 1).value_or(-1)),
      .replication_factor = static_cast<std::int16_t>(
          arguments.number("--replication-factor", 1, INT16_MAX).value_or(-1))};
  for (const std::string& assignment : arguments.all("--config")) {
    const auto [name, value] = parse_assignment("--config", assignment);
    topic.configs.push_back({name, value});
  }
  for (wire::BrokerIds& replicas : read_assignment(arguments)) {
    topic.assignments.push_back(
        {static_cast<std::int32_t>(topic.assignments.size()), std::move(replicas)});
  }
  return topic;
}

void create_topic(const ToolArguments& arguments) {
  const std::vector wanted{read_new_topic(arguments)};
  ToolSession session(consumer_settings(arguments));
  for (const auto& [name, error, message] :
       session.call<Admin::TopicOutcomes>(&Admin::create_topics, wanted)) {
    if (error == wire::ErrorCode::topic_already_exists && arguments.has("--if-not-exists")) return;
    if (error != wire::ErrorCode::none) throw ToolError(ToolSession::explain({error, message}));
    print(fmt::format("Created topic {}.\n", name));
  }
}

Admin::TopicDescriptions select_topics(ToolSession& session, const ToolArguments& arguments) {
  Admin::TopicDescriptions topics;
  if (!arguments.has("--topic")) {
    topics = session.topics(std::nullopt);
  } else {
    std::vector<std::string> names;
    for (const std::string_view name : split(arguments.text("--topic"), ',')) {
      names.push_back(checked_topic_name(std::string(name)));
    }
    if (names.empty()) throw UsageError("--topic names no topic");
    if (arguments.has("--if-exists") || arguments.has("--list")) {
      topics = session.topics(names);
    } else {
      for (const std::string& name : names) topics.push_back(session.topic(name));
    }
  }
  if (arguments.has("--exclude-internal")) {
    std::erase_if(topics, [](const auto& topic) { return topic.is_internal; });
  }
  return topics;
}

void delete_topics(ToolSession& session, const Admin::TopicDescriptions& topics) {
  std::vector<std::string> names;
  for (const auto& topic : topics) {
    if (topic.is_internal) throw ToolError(fmt::format("Topic '{}' is internal.", *topic.name));
    names.push_back(*topic.name);
  }
  for (const auto& [name, error, message] :
       session.call<Admin::TopicOutcomes>(&Admin::delete_topics, names)) {
    // It was there a moment ago, so a retry has met its own first attempt.
    if (error == wire::ErrorCode::none || error == wire::ErrorCode::unknown_topic_or_partition)
      continue;
    throw ToolError(fmt::format("{}: {}", name, ToolSession::explain({error, message})));
  }
}

void add_partitions(const ToolArguments& arguments) {
  const auto count = parse_integer("--partitions", arguments.text("--partitions"), 1);
  const auto assignment = read_assignment(arguments);
  if (!assignment.empty() && std::ssize(assignment) != count) {
    throw UsageError("--replica-assignment has to list every partition, the old ones too");
  }
  ToolSession session(consumer_settings(arguments));
  std::vector<Admin::NewPartitions> wanted;
  for (const auto& topic : select_topics(session, arguments)) {
    wanted.push_back({*topic.name, static_cast<std::int32_t>(count)});
    if (assignment.empty()) continue;
    auto& added = wanted.back().assignments.emplace();
    for (std::size_t i = topic.partitions.size(); i < assignment.size(); ++i)
      added.push_back({assignment[i]});
  }
  for (const auto& [name, error, message] :
       session.call<Admin::TopicOutcomes>(&Admin::create_partitions, wanted)) {
    if (error == wire::ErrorCode::none) continue;
    throw ToolError(fmt::format("{}: {}", name, ToolSession::explain({error, message})));
  }
}

std::string format_reassignment(const Move& move) {
  if (move.replicas.empty()) return "";
  return fmt::format("\tAdding Replicas: {}\tRemoving Replicas: {}",
                     format_brokers(move.adding_replicas), format_brokers(move.removing_replicas));
}

/// Replicas that are being added do not count yet.
std::int64_t replication_factor(const wire::MetadataResponse::Partition& partition,
                                const Move& move) {
  return std::ranges::count_if(partition.replica_nodes, [&](BrokerId replica) {
    return !wire::contains(move.adding_replicas, replica);
  });
}

std::string format_overrides(const Admin::Configs& configs) {
  std::string list;
  for (const auto& config : configs) {
    if (config.config_source == wire::ConfigSource::default_config) continue;
    list += fmt::format("{}{}={}", list.empty() ? "" : ",", config.name, config.value.value_or(""));
  }
  return list;
}

/// Each filter, and whether it lets the partition through.
std::array<std::pair<std::string_view, bool>, 4> partition_filters(
    const wire::MetadataResponse::Partition& partition, const Move& move, std::int64_t min_isr) {
  const std::int64_t in_sync = std::ssize(partition.isr_nodes);
  const bool led = partition.leader_id.valid();
  return {{{"--under-replicated-partitions", in_sync < replication_factor(partition, move)},
           {"--unavailable-partitions", !led},
           {"--under-min-isr-partitions", !led || in_sync < min_isr},
           {"--at-min-isr-partitions", in_sync == min_isr}}};
}

void describe_topic(const wire::MetadataResponse::Topic& topic, const Admin::Configs& configs,
                    const Admin::Reassignments& moves, const ToolArguments& arguments) {
  const auto move_of = [&](std::int32_t index) {
    const auto found = moves.find({*topic.name, index});
    return found == moves.end() ? Move() : found->second;
  };
  const bool filtered = std::ranges::any_of(partition_filters({}, {}, 0), [&](const auto& filter) {
    return arguments.has(filter.first);
  });
  const bool only_overrides = arguments.has("--topics-with-overrides");
  if (only_overrides && std::ranges::count(configs, wire::ConfigSource::dynamic_topic_config,
                                           &Admin::Configs::value_type::config_source) == 0) {
    return;
  }
  std::string text;
  if (!filtered) {
    text = fmt::format(
        "Topic: {}\tTopicId: {}\tPartitionCount: {}\tReplicationFactor: {}\tConfigs: {}\n",
        *topic.name, format_uuid(topic.topic_id), topic.partitions.size(),
        topic.partitions.empty() ? 0 : replication_factor(topic.partitions.front(), move_of(0)),
        format_overrides(configs));
    if (only_overrides) return print(text);
  }
  const auto min_isr =
      parse_integer("min.insync.replicas", value_of(configs, "min.insync.replicas"), 1);
  for (const auto& partition : topic.partitions) {
    const auto passes = [&](const auto& filter) {
      return filter.second && arguments.has(filter.first);
    };
    const Move move = move_of(partition.partition_index);
    if (filtered && std::ranges::none_of(partition_filters(partition, move, min_isr), passes))
      continue;
    text += fmt::format(
        "\tTopic: {}\tPartition: {}\tLeader: {}\tReplicas: {}\tIsr: {}{}\n", *topic.name,
        partition.partition_index,
        partition.leader_id.valid() ? std::to_string(partition.leader_id.value) : "none",
        format_brokers(partition.replica_nodes), format_brokers(partition.isr_nodes),
        format_reassignment(move));
  }
  print(text);
}

void run_topics(const ToolArguments& arguments) {
  const std::string_view action =
      arguments.one_of({"--create", "--list", "--describe", "--alter", "--delete"});
  if (action == "--alter" && arguments.has("--config")) {
    throw UsageError("--alter only adds partitions: for settings use `faultline configs --alter`");
  }
  arguments.only_with("--create", {"--replication-factor", "--config", "--if-not-exists"});
  if (action != "--alter")
    arguments.only_with("--create", {"--partitions", "--replica-assignment"});
  arguments.only_with("--describe", {"--topics-with-overrides", "--under-replicated-partitions",
                                     "--unavailable-partitions", "--under-min-isr-partitions",
                                     "--at-min-isr-partitions"});
  arguments.only_with("--topic", {"--alter", "--delete", "--if-exists"});
  if (action == "--create") return create_topic(arguments);
  if (action == "--alter") return add_partitions(arguments);

  ToolSession session(consumer_settings(arguments));
  const Admin::TopicDescriptions topics = select_topics(session, arguments);
  if (action == "--delete") return delete_topics(session, topics);
  if (action == "--list") {
    for (const auto& topic : topics) print(*topic.name + "\n");
    return;
  }
  const Admin::Reassignments moves = session.reassignments_if_known();
  for (const auto& topic : topics) {
    describe_topic(topic, session.configs(wire::ResourceType::topic, *topic.name), moves,
                   arguments);
  }
}

}  // namespace

const Tool topics_tool{"topics", "Create, list, describe, grow and delete topics", topics_options,
                       run_topics, absent_from_topics};

}  // namespace faultline::cli
