#include "core/controller/topic_design.hpp"

#include <algorithm>
#include <set>

#include "core/controller/config_rules.hpp"
#include "core/controller/placement.hpp"
#include "core/settings/text.hpp"
#include "core/wire/topic_name.hpp"

namespace faultline::controller {
namespace {

using wire::ErrorCode;
using Wanted = wire::CreateTopicsRequest::Topic;
using Placement = std::vector<wire::BrokerIds>;

Refusal too_large() {
  return {ErrorCode::policy_violation,
          fmt::format("A topic can have at most {} partitions and {} replicas in all.",
                      wire::max_topic_partitions, wire::max_topic_replicas)};
}

bool fits_a_znode(std::size_t partitions, std::size_t replication_factor) {
  return partitions <= wire::max_topic_partitions &&
         partitions * replication_factor <= wire::max_topic_replicas;
}

Result<Placement, Refusal> place_as_asked(const Wanted& wanted,
                                          const std::vector<wire::BrokerInfo>& brokers) {
  const auto invalid = [](std::string message) {
    return Refusal{ErrorCode::invalid_replica_assignment, std::move(message)};
  };
  if (wanted.num_partitions != -1 || wanted.replication_factor != -1) {
    return Refusal{ErrorCode::invalid_request,
                   "With an assignment, the partition count and replication factor must be -1."};
  }
  const std::size_t replication_factor = wanted.assignments.front().broker_ids.size();
  if (!fits_a_znode(wanted.assignments.size(), replication_factor)) return too_large();

  Placement placement(wanted.assignments.size());
  for (const auto& [index, replicas] : wanted.assignments) {
    if (index < 0 || index >= std::ssize(placement) || !placement[index].empty()) {
      return invalid("Partitions must be numbered from 0, without gaps or repeats.");
    }
    if (replicas.empty() || replicas.size() != replication_factor) {
      return invalid("Every partition needs the same number of replicas, and at least one.");
    }
    if (std::set(replicas.begin(), replicas.end()).size() < replicas.size()) {
      return invalid(fmt::format("Partition {} names a broker twice.", index));
    }
    for (const BrokerId replica : replicas) {
      if (std::ranges::count(brokers, replica, &wire::BrokerInfo::id) == 0) {
        return invalid(fmt::format("Broker {} is not registered.", replica));
      }
    }
    placement[index] = replicas;
  }
  return placement;
}

Result<Placement, Refusal> place_evenly(const Wanted& wanted,
                                        const std::vector<wire::BrokerInfo>& brokers,
                                        const BrokerSettings& settings, Random& random) {
  const int partitions =
      wanted.num_partitions == -1 ? settings.num_partitions : wanted.num_partitions;
  const int replication_factor = wanted.replication_factor == -1
                                     ? settings.default_replication_factor
                                     : wanted.replication_factor;
  if (replication_factor < 1) {
    return Refusal{ErrorCode::invalid_replication_factor,
                   "The replication factor must be at least 1, or -1 for the default."};
  }
  if (partitions < 1) {
    return Refusal{ErrorCode::invalid_partitions,
                   "The partition count must be at least 1, or -1 for the default."};
  }
  if (replication_factor > std::ssize(brokers)) {
    return Refusal{ErrorCode::invalid_replication_factor,
                   fmt::format("The replication factor is {}, but only {} brokers are available.",
                               replication_factor, brokers.size())};
  }
  if (!fits_a_znode(partitions, replication_factor)) return too_large();
  return place_replicas(brokers, partitions, replication_factor, random.below(brokers.size()));
}

}  // namespace

Result<Topic, Refusal> design_topic(const Wanted& wanted,
                                    const std::vector<wire::BrokerInfo>& brokers,
                                    const BrokerSettings& settings, Random& random) {
  if (!wire::is_legal_topic_name(wanted.name)) {
    return Refusal{ErrorCode::invalid_topic_exception, std::string(wire::topic_name_rule)};
  }
  Topic topic;
  for (const auto& [name, value] : wanted.configs) {
    if (!value) return Refusal{ErrorCode::invalid_config, quote(name) + " has no value."};
    topic.config[name] = *value;
  }
  const auto resolved = resolve_config(topic.config, settings.topic_defaults);
  if (!resolved) return resolved.error();
  topic.settings = *resolved;

  auto placement = wanted.assignments.empty() ? place_evenly(wanted, brokers, settings, random)
                                              : place_as_asked(wanted, brokers);
  if (!placement) return placement.error();
  for (wire::BrokerIds& replicas : *placement) {
    const auto index = static_cast<std::int32_t>(topic.partitions.size());
    topic.partitions.push_back({{.index = index, .replicas = std::move(replicas)}});
  }
  topic.id = random.uuid();
  return topic;
}

bool names_collide(std::string_view a, std::string_view b) {
  const auto blur = [](char letter) { return letter == '.' ? '_' : letter; };
  return std::ranges::equal(a, b, {}, blur, blur);
}

}  // namespace faultline::controller
