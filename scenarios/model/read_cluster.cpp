#include <algorithm>
#include <set>

#include "core/settings/text.hpp"
#include "scenarios/model/limits.hpp"
#include "scenarios/model/read_hardware.hpp"
#include "scenarios/model/sections.hpp"

namespace faultline::scenario {
namespace {

std::vector<std::string> read_racks(const Input& input) {
  std::vector<std::string> racks;
  std::set<std::string_view> seen;
  for (const Input& rack : input.items()) {
    if (!seen.insert(rack.text()).second) rack.refuse(quote(rack.text()) + " is listed twice");
    racks.push_back(checked_name(rack, rack.text()));
  }
  return racks;
}

std::int32_t read_ensemble_size(const Input& input) {
  const std::int32_t servers = input.count(1, 7);
  if (servers % 2 == 0) input.expected("an ensemble of 1, 3, 5 or 7");
  return servers;
}

BehavesLike read_behaviour(const Input& input) {
  const auto parsed = parse_broker_settings({{"behaves.like", input.text()}});
  if (!parsed) input.refuse(parsed.error().problem);
  return parsed->behaves_like;
}

void fit_offsets_topic(const Config& config, ClusterSpec& cluster) {
  constexpr std::string_view replication = "offsets.topic.replication.factor";
  GroupSettings& groups = cluster.broker.groups;
  std::int16_t& factor = groups.offsets_topic_replication_factor;
  if (const auto problem = replication_problem(factor, cluster)) {
    if (config.has(replication)) config.refuse(replication, *problem);
    factor = static_cast<std::int16_t>(cluster.brokers);
  }
  if (const auto problem = size_problem(groups.offsets_topic_num_partitions, factor)) {
    config.refuse("offsets.topic.num.partitions", *problem);
  }
}

/// A factor that is too high is refused only once a client turns out to need the topic.
void fit_transactions_topic(const Config& config, ClusterSpec& cluster) {
  TransactionSettings& settings = cluster.broker.transactions;
  if (!config.has("transaction.state.log.replication.factor") &&
      settings.state_log_replication_factor > cluster.brokers) {
    settings.state_log_replication_factor = static_cast<std::int16_t>(cluster.brokers);
  }
  if (!config.has("transaction.state.log.min.isr")) {
    settings.state_log_min_isr = std::min(settings.state_log_min_isr, cluster.brokers);
  }
}

void warn_of_session_bounds(const Config& config, const ClusterSpec& cluster) {
  const Duration asked = cluster.broker.zookeeper_session_timeout;
  const Duration granted = std::min(std::max(asked, cluster.zookeeper.min_session_timeout),
                                    cluster.zookeeper.max_session_timeout);
  if (granted == asked) return;
  config.warn(
      "zookeeper.session.timeout.ms",
      fmt::format("ZooKeeper grants {} in place of {}; see its {}", to_millis(granted),
                  to_millis(asked), granted < asked ? "maxSessionTimeout" : "minSessionTimeout"));
}

}  // namespace

std::optional<std::string> replication_problem(std::int32_t factor, const ClusterSpec& cluster) {
  if (factor <= cluster.brokers) return std::nullopt;
  return fmt::format("a replication factor of {0} needs {0} brokers, and cluster.brokers is {1}",
                     factor, cluster.brokers);
}

ClusterSpec read_cluster(const Input& input) {
  input.allow_keys({"brokers", "zookeepers", "racks", "config", "config_file", "behaves_like",
                    "disk", "network", "profile", "shared_host"});
  ClusterSpec cluster;
  if (const auto brokers = input.find("brokers")) {
    cluster.brokers = brokers->count(1, limits::brokers);
  }
  if (const auto servers = input.find("zookeepers")) {
    cluster.zookeepers = read_ensemble_size(*servers);
  }
  if (const auto racks = input.find("racks")) cluster.racks = read_racks(*racks);
  read_hardware(input, cluster);

  using enum SettingOwner;
  const Config config(input, {broker, zookeeper});
  cluster.broker = config.accept(parse_broker_settings(config.properties(broker)));
  cluster.zookeeper = config.accept(parse_zookeeper_settings(config.properties(zookeeper)));
  warn_of_session_bounds(config, cluster);
  fit_offsets_topic(config, cluster);
  fit_transactions_topic(config, cluster);

  if (const auto behaviour = input.find("behaves_like")) {
    const BehavesLike chosen = read_behaviour(*behaviour);
    if (config.has("behaves.like") && chosen != cluster.broker.behaves_like) {
      config.warn("behaves.like", "ignored, since cluster.behaves_like is given");
    }
    cluster.broker.behaves_like = chosen;
  }
  return cluster;
}

}  // namespace faultline::scenario
