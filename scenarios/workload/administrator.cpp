#include "scenarios/workload/administrator.hpp"

#include "core/client/admin/admin.hpp"
#include "core/runtime/scope.hpp"

namespace faultline::scenario {
namespace {

/// Few enough that names are used again, while a deletion may still be under way.
constexpr std::uint64_t own_topics = 3;
constexpr Duration administrators_patience = 5s;

class Administrator final : public Service {
 public:
  Administrator(Runtime& runtime, const Scenario& scenario, std::vector<Endpoint> servers)
      : runtime_(runtime),
        scenario_(scenario),
        admin_(runtime, {std::move(servers), std::string(admin_prefix)}, administrators_patience) {
    calls_.keep(runtime.clock().after(scenario.duration, [this] { stop(); }));
    act_later();
  }

  void stop() override { runtime_.exit(ExitStatus::clean, "done"); }

 private:
  void act_later() {
    calls_.keep(runtime_.clock().after(random_.between(0s, 2 * *scenario_.admin_every), [this] {
      act();
      act_later();
    }));
  }

  void act() {
    switch (random_.below(8)) {
      case 0:
      case 1: return create_topic();
      case 2: return calls_.keep(admin_.delete_topics({own_topic()}, report("deleting a topic")));
      case 3: return reconfigure_topic();
      case 4: return describe();
      case 5: return look_up_offsets();
      case 6: return inspect_groups();
      default: return change_own_group();
    }
  }

  void create_topic() {
    client::Admin::NewTopic topic{.name = own_topic()};
    topic.num_partitions = static_cast<std::int32_t>(1 + random_.below(3));
    // One more than there are brokers is refused.
    topic.replication_factor =
        static_cast<std::int16_t>(1 + random_.below(scenario_.cluster.brokers + 1));
    if (random_.chance(0.5)) topic.configs.push_back({"retention.ms", "60000"});
    calls_.keep(admin_.create_topics({std::move(topic)}, report("creating a topic")));
  }

  void reconfigure_topic() {
    using enum wire::ConfigOperation;
    const wire::ConfigEdit edits[] = {
        {"min.insync.replicas", set, "1"},       {"min.insync.replicas", set, "2"},
        {"min.insync.replicas", remove},         {"cleanup.policy", append, "compact"},
        {"cleanup.policy", subtract, "compact"}, {"segment.bytes", set, "many"}};
    const wire::ConfigEdit& edit = edits[random_.below(std::size(edits))];
    calls_.keep(admin_.alter_configs(wire::ResourceType::topic, own_topic(), {edit},
                                     report("changing a topic's settings")));
  }

  void describe() {
    const std::string broker = std::to_string(1 + random_.below(scenario_.cluster.brokers));
    calls_.keep(admin_.describe_topics(std::nullopt, report("listing the topics")));
    calls_.keep(admin_.describe_configs(wire::ResourceType::topic, own_topic(),
                                        report("reading a topic's settings")));
    calls_.keep(admin_.describe_configs(wire::ResourceType::broker, broker,
                                        report("reading a broker's settings")));
  }

  void look_up_offsets() {
    const auto ago = std::chrono::floor<std::chrono::milliseconds>(random_.between(0s, 10s));
    const WallTime times[] = {wire::earliest_timestamp, wire::latest_timestamp, wire::max_timestamp,
                              runtime_.clock().wall_time() - ago};
    const WallTime time = times[random_.below(std::size(times))];
    calls_.keep(admin_.list_offsets({declared_partition()}, time, report("looking up offsets")));
  }

  void inspect_groups() {
    const auto& groups = scenario_.groups;
    const std::uint64_t which = random_.below(groups.size() + 1);
    const std::string group = which < groups.size() ? groups[which].name : own_group_;
    calls_.keep(admin_.list_groups(report("listing the groups")));
    calls_.keep(admin_.describe_group(group, report("describing a group")));
    calls_.keep(admin_.committed_offsets(group, report("reading a group's offsets")));
  }

  void change_own_group() {
    if (random_.chance(0.3))
      return calls_.keep(admin_.delete_group(own_group_, report("deleting a group")));
    const TopicPartition partition =
        random_.chance(0.5) ? declared_partition() : TopicPartition{own_topic(), 0};
    calls_.keep(
        admin_.commit_offsets(own_group_, {{partition, Offset(0)}}, report("resetting offsets")));
  }

  std::string own_topic() {
    return fmt::format("{}-{}", admin_prefix, 1 + random_.below(own_topics));
  }

  TopicPartition declared_partition() {
    const TopicSpec& topic = scenario_.topics[random_.below(scenario_.topics.size())];
    return {topic.name, static_cast<std::int32_t>(random_.below(topic.partitions))};
  }

  struct Report {
    Runtime& runtime;
    std::string_view what;

    void operator()(const auto& result) const {
      runtime.log(LogLevel::debug, "{}: {}", what, result ? "answered" : result.error().message);
    }
  };
  Report report(std::string_view what) { return {runtime_, what}; }

  Runtime& runtime_;
  Random& random_ = runtime_.random();
  const Scenario& scenario_;
  const std::string own_group_{admin_prefix};
  client::Admin admin_;
  Scope calls_;
};

}  // namespace

std::unique_ptr<Service> start_administrator(Runtime& runtime, const Scenario& scenario,
                                             std::vector<Endpoint> bootstrap_servers) {
  return std::make_unique<Administrator>(runtime, scenario, std::move(bootstrap_servers));
}

}  // namespace faultline::scenario
