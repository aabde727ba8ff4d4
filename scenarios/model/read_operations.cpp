#include <algorithm>
#include <map>

#include "core/settings/text.hpp"
#include "scenarios/model/limits.hpp"
#include "scenarios/model/sections.hpp"
#include "scenarios/model/spellings.hpp"
#include "scenarios/model/units.hpp"

namespace faultline::scenario {
namespace {

/// The keys that each kind takes, besides "at" and "kind".
constexpr Named<OperationKind> operation_keys[] = {
    {"topic partitions replication_factor assignment id_header config config_file",
     OperationKind::create_topic},
    {"topic", OperationKind::delete_topic},
    {"topic partitions", OperationKind::add_partitions},
    {"topic config", OperationKind::set_config},
    {"topic partition", OperationKind::delete_records},
    {"topic partition replicas brokers replication_factor throttle cancel_after",
     OperationKind::reassign},
    {"topic partition election", OperationKind::elect_leaders},
    {"", OperationKind::add_broker},
    {"broker throttle", OperationKind::retire_broker},
    {"downtime", OperationKind::rolling_restart},
    {"group topic to", OperationKind::reset_offsets},
};

constexpr Named<bool> elections[] = {{"preferred", false}, {"unclean", true}};
constexpr Named<bool> log_ends[] = {{"earliest", false}, {"latest", true}};

/// With no `kind`, allows the keys of every kind.
void allow_operation_keys(const Input& input, std::optional<OperationKind> kind) {
  std::vector<std::string_view> keys = {"at", "kind"};
  for (const auto& [own, owner] : operation_keys) {
    if (owner == kind.value_or(owner)) std::ranges::copy(split(own, ' '), std::back_inserter(keys));
  }
  input.allow_keys(keys);
}

OperationKind read_operation_kind(const Input& input) {
  // A misspelt "kind" is reported as that, not as a missing key.
  if (!input.find("kind")) allow_operation_keys(input, std::nullopt);
  const OperationKind kind = input.required("kind").choice("operation", operation_kinds);
  allow_operation_keys(input, kind);
  return kind;
}

std::vector<Input> in_order_of_time(const Input& operations) {
  std::vector<Input> items = operations.items();
  if (std::ssize(items) > limits::operations) {
    operations.refuse(fmt::format("more operations than the limit of {}", limits::operations));
  }
  std::multimap<Duration, Input> by_time;
  for (const Input& item : std::exchange(items, {})) {
    read_operation_kind(item);
    by_time.emplace(item.required("at").duration(), item);
  }
  for (const auto& [at, item] : by_time) items.push_back(item);
  return items;
}

/// Reads operations in order of time, and keeps track of the cluster that they leave, so that each
/// is checked against what it will find.
class Rehearsal {
 public:
  Rehearsal(Scenario& scenario, std::vector<BrokerId> in_service)
      : scenario_(scenario), in_service_(std::move(in_service)) {
    for (const TopicSpec& topic : scenario.topics) {
      if (!topic.late) topics_.emplace(topic.name, topic);
    }
  }

  Operation read(const Input& input) {
    Operation operation{input.required("at").duration(), read_operation_kind(input)};
    switch (operation.kind) {
      case OperationKind::create_topic: create_topic(input, operation); break;
      case OperationKind::delete_topic: delete_topic(input, operation); break;
      case OperationKind::add_partitions: add_partitions(input, operation); break;
      case OperationKind::set_config: set_config(input, operation); break;
      case OperationKind::delete_records: delete_records(input, operation); break;
      case OperationKind::reassign: reassign(input, operation); break;
      case OperationKind::elect_leaders: elect_leaders(input, operation); break;
      case OperationKind::add_broker: add_broker(input, operation); break;
      case OperationKind::retire_broker: retire_broker(input, operation); break;
      case OperationKind::reset_offsets: reset_offsets(input, operation); break;
      case OperationKind::rolling_restart:
        if (const auto time = input.find("downtime")) operation.downtime = time->duration();
        break;
    }
    if (const auto rate = input.find("throttle")) operation.throttle = rate->bytes_per_second();
    named_partitions_ += std::ssize(operation.partitions);
    if (named_partitions_ > limits::replicas) {
      input.refuse(fmt::format("takes the operations over the limit of {} partitions in all",
                               limits::replicas));
    }
    return operation;
  }

 private:
  void create_topic(const Input& input, Operation& operation) {
    const TopicSpec& topic = *scenario_.find_topic(input.required("topic").text());
    need_brokers(input, topic.replication_factor, fmt::format("topic \"{}\"", topic.name));
    for (const auto& replicas : topic.assignment) {
      for (const BrokerId broker : replicas) need_in_service(input.section("assignment"), broker);
    }
    topics_.emplace(topic.name, topic);
    operation.topic = topic.name;
  }

  void delete_topic(const Input& input, Operation& operation) {
    const std::string name = named_topic(input, operation).name;
    if (!scenario_.cluster.broker.delete_topic_enable)
      input.refuse("needs delete.topic.enable=true");
    for (const GroupSpec& group : scenario_.groups) {
      if (group.output && (group.reads(name) || group.output->topic == name)) {
        input.refuse(fmt::format("pipeline \"{}\" could never finish without it", group.name));
      }
    }
    topics_.erase(name);
  }

  void add_partitions(const Input& input, Operation& operation) {
    TopicSpec& topic = named_topic(input, operation);
    const Input count = input.required("partitions");
    operation.partition_count = count.count(1, limits::partitions);
    if (operation.partition_count <= topic.partitions) {
      count.expected(fmt::format("the new total, above the {} that it has", topic.partitions));
    }
    if (const auto problem = size_problem(operation.partition_count, topic.replication_factor)) {
      count.refuse(*problem);
    }
    topic.partitions = operation.partition_count;
    TopicSpec& declared = *std::ranges::find(scenario_.topics, topic.name, &TopicSpec::name);
    declared.added_partitions = topic.partitions - declared.partitions;
    limit_partitions(count, scenario_.topics);
  }

  void set_config(const Input& input, Operation& operation) {
    TopicSpec& topic = named_topic(input, operation);
    if (input.required("config").members().empty()) input.section("config").expected("a setting");
    const Config config(input, {SettingOwner::topic});
    operation.config = config.properties(SettingOwner::topic);
    for (const auto& [setting, value] : operation.config) topic.config[setting] = value;
    operation.settings = topic.settings =
        config.accept(parse_topic_settings(topic.config, scenario_.cluster.broker.topic_defaults));
    if (topic.settings.compacts()) need_keys_from_pipelines(input, topic.name, scenario_);
  }

  void delete_records(const Input& input, Operation& operation) {
    if (!named_topic(input, operation).settings.deletes()) {
      input.refuse("Kafka deletes no records from a topic whose cleanup.policy is compact alone");
    }
    select_partitions(input, operation);
  }

  void reassign(const Input& input, Operation& operation) {
    select_partitions(input, operation);
    if (const auto time = input.find("cancel_after")) operation.cancel_after = time->duration();
    const auto replicas = input.find("replicas");
    const auto factor = input.find("replication_factor");
    const auto brokers = input.find("brokers");
    if (replicas && (factor || brokers)) {
      replicas->refuse(R"(give either this, or "brokers" and "replication_factor")");
    }
    const std::vector<BrokerId> pool =
        replicas || brokers ? read_brokers(replicas ? *replicas : *brokers) : in_service_;
    for (const TopicPartition& partition : operation.partitions) {
      const std::int64_t count = replicas ? std::ssize(pool)
                                 : factor ? factor->count(1, limits::brokers)
                                          : topics_.at(partition.topic).replication_factor;
      if (count > std::ssize(pool)) {
        input.refuse(
            fmt::format("{} cannot have {} replicas on {} brokers", partition, count, pool.size()));
      }
      const std::size_t first = replicas ? 0 : operation.moves.size();
      std::vector<BrokerId>& target = operation.moves[partition];
      while (std::ssize(target) < count)
        target.push_back(pool[(first + target.size()) % pool.size()]);
    }
    // A topic's factor is then the highest that one of its partitions can have.
    const bool partly = input.find("partition") || operation.cancel_after;
    for (const auto& [partition, target] : operation.moves) {
      std::int16_t& own = topics_.at(partition.topic).replication_factor;
      own = std::max(static_cast<std::int16_t>(target.size()), partly ? own : std::int16_t{0});
    }
  }

  void elect_leaders(const Input& input, Operation& operation) {
    select_partitions(input, operation);
    const auto election = input.find("election");
    operation.unclean = election && election->choice("election", elections);
  }

  void add_broker(const Input& input, Operation& operation) {
    ++scenario_.cluster.added_brokers;
    if (scenario_.cluster.all_brokers() > limits::brokers) {
      input.refuse(fmt::format("takes the cluster over the limit of {} brokers", limits::brokers));
    }
    operation.broker = in_service_.emplace_back(scenario_.cluster.all_brokers());
  }

  void retire_broker(const Input& input, Operation& operation) {
    operation.broker = read_broker(input.required("broker"));
    std::erase(in_service_, operation.broker);
    if (in_service_.empty()) input.refuse("it is the last broker");
    for (const auto& [name, topic] : topics_) {
      need_brokers(input, topic.replication_factor, fmt::format("topic \"{}\"", name));
    }
    const BrokerSettings& settings = scenario_.cluster.broker;
    if (!scenario_.groups.empty()) {
      need_brokers(input, settings.groups.offsets_topic_replication_factor,
                   "offsets.topic.replication.factor");
    }
    if (scenario_.has_transactions()) {
      need_brokers(input, settings.transactions.state_log_replication_factor,
                   "transaction.state.log.replication.factor");
    }
  }

  void reset_offsets(const Input& input, Operation& operation) {
    const Input name = input.required("group");
    const GroupSpec& group = scenario_.groups[name.one_of("group", names_in(scenario_.groups))];
    if (group.output) name.refuse("it is a pipeline, which would then skip or repeat its input");
    operation.group = group.name;
    operation.to_latest = input.required("to").choice("position", log_ends);
    select_partitions(input, operation);
    std::erase_if(operation.partitions, [&](const auto& each) { return !group.reads(each.topic); });
    if (operation.partitions.empty()) input.refuse("the group reads no such topic at that time");
  }

  /// A scenario with one topic need not name it.
  TopicSpec& named_topic(const Input& input, Operation& operation) {
    const auto name = find_topic_key(input, "topic", scenario_);
    operation.topic = name ? read_topic_reference(*name, scenario_) : scenario_.topics[0].name;
    const auto found = topics_.find(operation.topic);
    if (found == topics_.end()) {
      input.refuse(fmt::format("topic \"{}\" does not exist at that time", operation.topic));
    }
    return found->second;
  }

  /// One partition, one topic's, or all.
  void select_partitions(const Input& input, Operation& operation) {
    const auto add = [&](const TopicSpec& topic) {
      for (int n = 0; n < topic.partitions; ++n) operation.partitions.push_back({topic.name, n});
    };
    if (const auto number = input.find("partition")) {
      const TopicSpec& topic = named_topic(input, operation);
      operation.partitions = {{topic.name, number->count(0, topic.partitions - 1)}};
    } else if (input.find("topic")) {
      add(named_topic(input, operation));
    } else {
      for (const auto& [name, topic] : topics_) add(topic);
    }
  }

  /// 2, or "broker-2" as a fault would name it.
  BrokerId read_broker(const Input& input) const {
    const auto is_named = [&](BrokerId id) { return input.text() == fmt::format("broker-{}", id); };
    if (input.is(JsonNode::Type::string)) {
      const auto found = std::ranges::find_if(in_service_, is_named);
      if (found == in_service_.end()) input.expected("a broker that is in service at that time");
      return *found;
    }
    const BrokerId broker(input.count(1, limits::brokers));
    need_in_service(input, broker);
    return broker;
  }

  std::vector<BrokerId> read_brokers(const Input& input) const {
    std::vector<BrokerId> brokers;
    for (const Input& item : input.one_or_more()) {
      brokers.push_back(read_broker(item));
      if (std::ranges::count(brokers, brokers.back()) > 1)
        item.refuse("the broker is listed twice");
    }
    return brokers;
  }

  void need_in_service(const Input& where, BrokerId broker) const {
    if (std::ranges::count(in_service_, broker) > 0) return;
    where.refuse(fmt::format("broker-{} is not in service at that time", broker));
  }

  void need_brokers(const Input& where, std::int32_t count, std::string_view what) const {
    if (count <= std::ssize(in_service_)) return;
    where.refuse(fmt::format("{} needs {} brokers, and {} would be in service", what, count,
                             in_service_.size()));
  }

  Scenario& scenario_;
  std::vector<BrokerId> in_service_;
  std::map<std::string, TopicSpec> topics_;
  std::int64_t named_partitions_ = 0;
};

void read_late_topic(const Input& operation, const ClusterSpec& by_then, Scenario& scenario) {
  const Input name = operation.required("topic");
  if (scenario.find_topic(name.text()) != nullptr) {
    name.refuse("the scenario has a topic of this name already, and uses a name only once");
  }
  scenario.topics.push_back(read_topic(operation, name, name.text(), by_then));
  scenario.topics.back().late = true;
  refuse_collisions(name, scenario.topics);
  limit_partitions(operation, scenario.topics);
}

}  // namespace

void read_late_topics(const Input& operations, Scenario& scenario) {
  ClusterSpec by_then = scenario.cluster;
  for (const Input& item : in_order_of_time(operations)) {
    const OperationKind kind = read_operation_kind(item);
    if (kind == OperationKind::add_broker) ++by_then.brokers;
    if (kind != OperationKind::create_topic && kind != OperationKind::delete_topic) continue;
    // Or else the first client to ask for the topic would create it, with other settings.
    scenario.cluster.broker.auto_create_topics_enable = false;
    if (kind == OperationKind::create_topic) read_late_topic(item, by_then, scenario);
  }
}

void read_operations(const Input& operations, Scenario& scenario) {
  std::vector<BrokerId> in_service;
  for (int id = 1; id <= scenario.cluster.brokers; ++id) in_service.emplace_back(id);
  Rehearsal rehearsal(scenario, std::move(in_service));
  for (const Input& item : in_order_of_time(operations)) {
    Operation operation = rehearsal.read(item);
    if (operation.at < scenario.duration) {
      scenario.operations.push_back(std::move(operation));
    } else {
      item.required("at").warn("the operation never begins, since the duration is " +
                               format_duration(scenario.duration));
    }
  }
}

Operation read_live_operation(const Input& input, Scenario& present,
                              std::vector<BrokerId> in_service) {
  const OperationKind kind = read_operation_kind(input);
  if (kind == OperationKind::add_broker) {
    input.required("kind").refuse(
        "a broker gets its port at the start, so add-broker has to be in the scenario file");
  }
  if (kind == OperationKind::create_topic) {
    ClusterSpec by_now = present.cluster;
    by_now.brokers = by_now.all_brokers();
    read_late_topic(input, by_now, present);
  }
  return Rehearsal(present, std::move(in_service)).read(input);
}

}  // namespace faultline::scenario
