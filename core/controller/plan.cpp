#include "core/controller/plan.hpp"

#include <algorithm>

#include "core/controller/config_rules.hpp"
#include "core/controller/reassignment_rules.hpp"
#include "core/controller/znodes.hpp"

namespace faultline::controller {
namespace {

/// Keeps a multi well under ZooKeeper's limit of 1 MiB, even with the longest topic names.
constexpr std::size_t max_partitions_per_plan = 500;

/// The room that settings take in a plan, counted in partitions.
std::size_t weight_of(const Properties& config) { return size_in_bytes(config) / 256; }

/// The same for a topic's assignment.
std::size_t weight_of(const Topic& topic) { return znode::assignment_size(topic) / 2000; }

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
    const Requests::Focus& focus = requests_.focus;
    if (focus.everything) {
      for (const auto& [name, topic] : view_.topics) visit(name, topic);
    } else {
      visit(focus);
    }
    // Only now does every partition reflect the deaths that new registrations imply.
    if (room_ > 0) mark_registrations_handled();
    add_broker_configs();
    add_new_topics();
    return std::move(plan_);
  }

 private:
  void visit(const Requests::Focus& focus) {
    for (const std::string& name : focus.topics) {
      if (view_.topics.contains(name)) visit(name, view_.topics.at(name));
    }
    for (const auto& [name, index] : focus.partitions) {
      if (room_ == 0) return;
      const auto found = view_.topics.find(name);
      if (found == view_.topics.end() || focus.topics.contains(name)) continue;
      const Topic& topic = found->second;
      if (index < 0 || index >= std::ssize(topic.announced())) continue;
      decide(name, topic, topic.settings.min_insync_replicas, topic.partitions[index].state);
    }
  }

  void visit(const std::string& name, const Topic& topic) {
    if (topic.deleting) {
      shrink(name, topic);
    } else if (requests_.topics_to_delete.contains(name)) {
      plan_.doomed_topics.push_back(name);
    } else {
      review(name, topic);
      add_partitions(name, topic);
    }
  }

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
    std::optional<Decision> decision = decide_leadership(name, topic, min_isr, current);
    // An unclean election is reported as it was decided, so it gets a step of its own.
    if (!decision || !decision->unclean) {
      if (auto moved = decide_replicas(name, decision ? decision->state : current, min_isr)) {
        if (!make_room_for_assignment(name, topic)) return;
        decision = {std::move(*moved)};
      }
    }
    if (!decision) return;
    decision->state.partition_epoch = current.partition_epoch.next();
    plan_.partitions.push_back({name, std::move(*decision)});
    --room_;
  }

  std::optional<Decision> decide_leadership(const std::string& name, const Topic& topic,
                                            std::size_t min_isr,
                                            const PartitionState& current) const {
    const auto ordered = [&](const std::set<TopicPartition>& elections) {
      return !elections.empty() && elections.contains({name, current.index});
    };
    const Rules rules{
        .min_isr = std::min(min_isr, current.replication_factor()),
        .behaves_like = behaves_like_,
        .unclean_election =
            topic.settings.unclean_leader_election_enable || ordered(requests_.unclean_elections),
        .rebalance = requests_.rebalance_leaders || ordered(requests_.preferred_elections),
        .defect = defect_};

    std::optional<Decision> decision;
    if (!current.partition_epoch.valid()) {
      decision = {initial_state(current.index, current.replicas)};
    } else if (const auto* proposal = open_proposal(name, topic, current)) {
      decision = {consider_proposal(current, *proposal, rules, roster_)};
    }
    const PartitionState& so_far = decision ? decision->state : current;
    auto further = reconsider(so_far, rules, roster_, log_ends(name, current));
    return further ? further : decision;
  }

  std::optional<PartitionState> decide_replicas(const std::string& name,
                                                const PartitionState& state,
                                                std::size_t min_isr) const {
    const auto& orders = requests_.reassignments;
    const auto order = orders.empty() ? orders.end() : orders.find({name, state.index});
    if (order == orders.end() || order->second == target_of(state)) {
      return advance_reassignment(state, min_isr);
    }
    const PartitionState begun = retarget(state, order->second);
    return advance_reassignment(begun, min_isr).value_or(begun);
  }

  /// A topic's znode is written whole. Leaves room for one partition, or else closes the plan.
  bool make_room_for_assignment(const std::string& name, const Topic& topic) {
    if (plan_.reassigned_topics.contains(name)) return true;
    const std::size_t weight = weight_of(topic);
    if (weight >= room_ && !plan_.empty()) {
      room_ = 0;
      return false;
    }
    room_ -= std::min(weight, room_ - 1);
    plan_.reassigned_topics.insert(name);
    return true;
  }

  /// The new partitions' assignment gets a plan of its own, and their states follow.
  void add_partitions(const std::string& name, const Topic& topic) {
    const auto wanted = requests_.partitions_to_add.find(name);
    if (wanted == requests_.partitions_to_add.end() || !topic.whole() || !plan_.empty()) return;
    plan_.new_partitions.insert(*wanted);
    plan_.reassigned_topics.insert(name);
    room_ = 0;
  }

  void add_broker_configs() {
    for (const auto& wanted : requests_.broker_configs) {
      if (room_ == 0) return;
      plan_.broker_configs.insert(wanted);
      --room_;
    }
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

}  // namespace faultline::controller
