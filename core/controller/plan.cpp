#include "core/controller/plan.hpp"

#include <algorithm>

#include "core/controller/config_rules.hpp"

namespace faultline::controller {
namespace {

/// Keeps a multi well under ZooKeeper's limit of 1 MiB, even with the longest topic names.
constexpr std::size_t max_partitions_per_plan = 500;

/// The room that settings take in a plan, counted in partitions.
std::size_t weight_of(const Properties& config) { return size_in_bytes(config) / 256; }

Standing standing_of(const Registration& registration, const View& view, const Requests& requests) {
  const wire::BrokerInfo& broker = registration.broker;
  const auto handled = view.handled.find(broker.id);
  if (handled == view.handled.end()) return Standing::away;
  if (handled->second != broker.epoch) {
    const BrokerEpoch since = registration.intact_since;
    return since.valid() && since <= handled->second ? Standing::away : Standing::unclean;
  }
  const auto stopping = requests.stopping.find(broker.id);
  const bool stops = stopping != requests.stopping.end() && stopping->second == broker.epoch;
  return stops ? Standing::stopping : Standing::live;
}

class Planner {
 public:
  Planner(const View& view, const Requests& requests, BehavesLike behaves_like, Defect defect)
      : view_(view),
        requests_(requests),
        behaves_like_(behaves_like),
        defect_(defect),
        roster_(make_roster(view, requests)) {}

  Plan plan() && {
    for (const auto& [name, topic] : view_.topics) {
      if (topic.deleting) {
        shrink(name, topic);
      } else if (requests_.topics_to_delete.contains(name)) {
        plan_.doomed_topics.push_back(name);
      } else {
        review(name, topic);
      }
    }
    // Only now does every partition reflect the deaths that new registrations imply.
    if (room_ > 0) mark_registrations_handled();
    add_new_topics();
    return std::move(plan_);
  }

 private:
  void shrink(const std::string& name, const Topic& topic) {
    const std::size_t removed = std::min(room_, topic.partitions.size());
    if (removed > 0) plan_.shrinking_topics.push_back({name, topic.partitions.size() - removed});
    room_ -= removed;
  }

  /// A leader with a lower min.insync.replicas commits records that eligible replicas lack. So the
  /// partitions go by the lower minimum first, which clears those, and the new settings follow in
  /// the plan that has room for the last of them. A higher minimum needs no such care: a leader
  /// hears of it no later than of any ISR that was decided under it.
  void review(const std::string& name, const Topic& topic) {
    const auto wanted = requests_.configs.find(name);
    const bool changes = wanted != requests_.configs.end();
    std::int32_t min_isr = topic.settings.min_insync_replicas;
    if (changes) min_isr = std::min(min_isr, wanted->second.settings.min_insync_replicas);
    for (const auto& partition : topic.partitions) decide(name, topic, min_isr, partition.state);
    if (!changes || room_ <= weight_of(wanted->second.config)) return;
    plan_.configs.insert(*wanted);
    room_ -= 1 + weight_of(wanted->second.config);
  }

  void decide(const std::string& name, const Topic& topic, std::size_t min_isr,
              const PartitionState& current) {
    if (room_ == 0) return;
    const Rules rules{.min_isr = std::min(min_isr, current.replicas.size()),
                      .behaves_like = behaves_like_,
                      .unclean_election = topic.settings.unclean_leader_election_enable,
                      .rebalance = requests_.rebalance_leaders,
                      .defect = defect_};

    std::optional<Decision> decision;
    if (!current.partition_epoch.valid()) {
      decision = {initial_state(current.index, current.replicas)};
    } else if (const auto* proposal = open_proposal(name, topic, current)) {
      decision = {consider_proposal(current, *proposal, rules, roster_)};
    }
    const PartitionState& so_far = decision ? decision->state : current;
    if (auto further = reconsider(so_far, rules, roster_, log_ends(name, current))) {
      decision = std::move(further);
    }
    if (!decision) return;
    decision->state.partition_epoch = current.partition_epoch.next();
    plan_.partitions.push_back({name, std::move(*decision)});
    --room_;
  }

  const wire::IsrProposal* open_proposal(const std::string& name, const Topic& topic,
                                         const PartitionState& current) const {
    if (requests_.proposals.empty()) return nullptr;
    const auto found = requests_.proposals.find({name, current.index});
    if (found == requests_.proposals.end()) return nullptr;
    const wire::IsrProposal& proposal = found->second;
    const bool open =
        proposal.topic_id == topic.id && proposal.partition_epoch == current.partition_epoch;
    return open ? &proposal : nullptr;
  }

  /// A report holds while the partition stays offline and the broker stays up.
  LogEnds log_ends(const std::string& name, const PartitionState& current) const {
    LogEnds ends;
    if (current.struck.empty()) return ends;
    const auto reports = requests_.struck_replicas.find({name, current.index});
    if (reports == requests_.struck_replicas.end()) return ends;
    for (const auto& [broker, report] : reports->second) {
      if (report.leader_epoch != current.leader_epoch) continue;
      if (roster_.live_as(broker, report.broker_epoch)) ends[broker] = report.end;
    }
    return ends;
  }

  void mark_registrations_handled() {
    for (const auto& [id, registration] : view_.registrations) {
      const Standing standing = roster_.standing(id);
      if (standing == Standing::away || standing == Standing::unclean) {
        plan_.handled[id] = registration.broker.epoch;
      }
    }
  }

  void add_new_topics() {
    for (const auto& [name, topic] : requests_.topics_to_create) {
      // A large topic gets a plan of its own.
      const std::size_t weight = topic.partitions.size() + weight_of(topic.config);
      if (weight > room_ && !plan_.empty()) return;
      plan_.new_topics.emplace(name, topic);
      room_ -= std::min(room_, weight);
    }
  }

  const View& view_;
  const Requests& requests_;
  BehavesLike behaves_like_;
  Defect defect_;
  Roster roster_;
  Plan plan_;
  std::size_t room_ = max_partitions_per_plan;
};

void announce_anew(Topic& topic, Revision revision) {
  topic.changed_at = revision;
  for (auto& partition : topic.partitions) partition.changed_at = revision;
}

void apply_partition_change(const Plan::PartitionChange& change, View& view) {
  Topic& topic = view.topics.at(change.topic);
  const bool was_announced = topic.announced();
  topic.partitions.at(change.decision.state.index) = {change.decision.state, view.revision};
  topic.changed_at = view.revision;
  if (topic.announced() && !was_announced) announce_anew(topic, view.revision);
}

void apply_config(const std::string& name, const NewConfig& written, View& view,
                  Requests& requests) {
  Topic& topic = view.topics.at(name);
  topic.config = written.config;
  topic.settings = written.settings;
  announce_anew(topic, view.revision);
  // Another change may have come while this one was being written.
  if (requests.configs.at(name).config == written.config) requests.configs.erase(name);
}

}  // namespace

Roster make_roster(const View& view, const Requests& requests) {
  Roster roster;
  for (const auto& [id, registration] : view.registrations) {
    roster.add(id, registration.broker.epoch, standing_of(registration, view, requests));
  }
  return roster;
}

std::vector<wire::BrokerInfo> known_brokers(const View& view, const Requests& requests) {
  std::vector<wire::BrokerInfo> brokers;
  for (const auto& [id, registration] : view.registrations) {
    const Standing standing = standing_of(registration, view, requests);
    if (standing != Standing::live && standing != Standing::stopping) continue;
    brokers.push_back(registration.broker);
    brokers.back().stopping = standing == Standing::stopping;
  }
  return brokers;
}

Plan make_plan(const View& view, const Requests& requests, BehavesLike behaves_like,
               Defect defect) {
  return Planner(view, requests, behaves_like, defect).plan();
}

void apply(const Plan& plan, View& view, Requests& requests) {
  ++view.revision;
  for (const auto& [name, topic] : plan.new_topics) {
    view.topics.emplace(name, topic);
    requests.topics_to_create.erase(name);
  }
  for (const std::string& name : plan.doomed_topics) {
    view.topics.at(name).deleting = true;
    view.topic_removed_at = view.revision;
    requests.topics_to_delete.erase(name);
    requests.configs.erase(name);
    std::erase_if(requests.struck_replicas,
                  [&](const auto& entry) { return entry.first.topic == name; });
  }
  for (const auto& [name, partitions_left] : plan.shrinking_topics) {
    view.topics.at(name).partitions.resize(partitions_left);
    if (partitions_left == 0) view.topics.erase(name);
  }
  for (const auto& change : plan.partitions) apply_partition_change(change, view);
  for (const auto& [name, config] : plan.configs) apply_config(name, config, view, requests);
  for (const auto& [broker, epoch] : plan.handled) view.handled[broker] = epoch;
}

}  // namespace faultline::controller
