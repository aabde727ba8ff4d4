#include "core/controller/topic_design.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/controller/config_rules.hpp"
#include "core/controller/placement.hpp"
#include "core/controller/reassignment_rules.hpp"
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

Refusal bad_assignment(std::string message) {
  return {ErrorCode::invalid_replica_assignment, std::move(message)};
}

Refusal uneven_assignment() {
  return bad_assignment("Every partition needs the same number of replicas.");
}

Refusal too_few_brokers(std::size_t replication_factor, std::size_t brokers) {
  return {ErrorCode::invalid_replication_factor,
          fmt::format("The replication factor is {}, but only {} brokers are available.",
                      replication_factor, brokers)};
}

Result<Placement, Refusal> place_as_asked(const Wanted& wanted,
                                          const std::vector<wire::BrokerInfo>& brokers) {
  if (wanted.num_partitions != -1 || wanted.replication_factor != -1) {
    return Refusal{ErrorCode::invalid_request,
                   "With an assignment, the partition count and replication factor must be -1."};
  }
  const std::size_t replication_factor = wanted.assignments.front().broker_ids.size();
  if (!fits_a_znode(wanted.assignments.size(), replication_factor)) return too_large();

  Placement placement(wanted.assignments.size());
  for (const auto& [index, replicas] : wanted.assignments) {
    if (index < 0 || index >= std::ssize(placement) || !placement[index].empty()) {
      return bad_assignment("Partitions must be numbered from 0, without gaps or repeats.");
    }
    if (replicas.size() != replication_factor) return uneven_assignment();
    if (auto refusal = check_replicas(replicas, brokers)) return *refusal;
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
    return too_few_brokers(replication_factor, brokers.size());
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

  const auto placement = wanted.assignments.empty()
                             ? place_evenly(wanted, brokers, settings, random)
                             : place_as_asked(wanted, brokers);
  if (!placement) return placement.error();
  grow(topic, *placement);
  topic.id = random.uuid();
  return topic;
}

Result<Placement, Refusal> design_partitions(const wire::CreatePartitionsRequest::Topic& wanted,
                                             const Topic& topic, std::size_t count,
                                             const std::vector<wire::BrokerInfo>& brokers) {
  if (std::cmp_less_equal(wanted.count, count)) {
    return Refusal{ErrorCode::invalid_partitions,
                   fmt::format("The topic has {} partitions already, and can only grow.", count)};
  }
  const auto total = static_cast<std::size_t>(wanted.count);
  const BrokerIds model = target_of(topic.partitions.front().state);
  if (!fits_a_znode(total, model.size())) return too_large();
  if (!wanted.assignments) {
    if (model.size() > brokers.size()) return too_few_brokers(model.size(), brokers.size());
    return extend_placement(brokers, model.front(), count, total, model.size());
  }
  if (wanted.assignments->size() != total - count) {
    return bad_assignment(fmt::format("{} partitions are to be added, but {} have replicas.",
                                      total - count, wanted.assignments->size()));
  }
  Placement placement;
  for (const auto& [replicas] : *wanted.assignments) {
    if (replicas.size() != model.size()) return uneven_assignment();
    if (auto refusal = check_replicas(replicas, brokers)) return *refusal;
    placement.push_back(replicas);
  }
  return placement;
}

void grow(Topic& topic, const std::vector<wire::BrokerIds>& added) {
  topic.grown_from = topic.partitions.size();
  for (const wire::BrokerIds& replicas : added) {
    const auto index = static_cast<std::int32_t>(topic.partitions.size());
    topic.partitions.push_back({{.index = index, .replicas = replicas}});
  }
}

std::optional<Refusal> check_replicas(const wire::BrokerIds& replicas,
                                      const std::vector<wire::BrokerInfo>& brokers,
                                      const wire::BrokerIds& held) {
  if (replicas.empty()) return bad_assignment("A partition needs at least one replica.");
  std::set<BrokerId> named;
  for (const BrokerId replica : replicas) {
    if (!named.insert(replica).second) {
      return bad_assignment(fmt::format("Broker {} is named twice for one partition.", replica));
    }
    if (!wire::contains(held, replica) &&
        std::ranges::count(brokers, replica, &wire::BrokerInfo::id) == 0) {
      return bad_assignment(fmt::format("Broker {} is not registered.", replica));
    }
  }
  return std::nullopt;
}

bool names_collide(std::string_view a, std::string_view b) {
  const auto blur = [](char letter) { return letter == '.' ? '_' : letter; };
  return std::ranges::equal(a, b, {}, blur, blur);
}

}  // namespace faultline::controller
