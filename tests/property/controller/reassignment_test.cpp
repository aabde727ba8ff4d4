#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/controller/orders.hpp"
#include "core/controller/reassignment_rules.hpp"
#include "core/controller/znodes.hpp"

namespace faultline::controller {
namespace {

using wire::contains;

constexpr int broker_count = 5;
constexpr std::size_t min_insync = 2;

/// One partition under the real planner. A replica's log is how many committed records it holds.
class Cluster {
 public:
  /// With `lossy` power can fail, for one replica at a time, and so no target has under two.
  explicit Cluster(bool lossy) : lossy_(lossy) {
    for (int id = 1; id <= broker_count; ++id) start(BrokerId(id));
    Topic topic{.settings = {.min_insync_replicas = min_insync}};
    grow(topic, {{BrokerId(1), BrokerId(2), BrokerId(3)}});
    settle();
    requests_.topics_to_create["t"] = topic;
    requests_.focus.topics.insert("t");
    settle();
  }

  void act(Random& random) {
    const BrokerId broker(static_cast<int>(1 + random.below(broker_count)));
    switch (random.below(16)) {
      case 0: return stop(broker);
      case 1: return lose_power(broker);
      case 2:
      case 3:
      case 4: return start(broker);
      case 5: return reassign(draw_target(random));
      case 6: return reassign(std::nullopt);
      case 7: return fail_over();
      case 8: return shrink(broker);
      case 9: return produce();
      case 10:
      case 11: return catch_up(broker);
      case 12: return deliver_proposals();
      default: step();
    }
  }

  /// With every broker back, the partition gets to its target with all its records.
  void heal() {
    for (int id = 1; id <= broker_count; ++id) start(BrokerId(id));
    settle();
    const BrokerIds target = target_of(state());
    for (int round = 0; round < 2 * broker_count; ++round) {
      catch_up(BrokerId(1 + round % broker_count));
      deliver_proposals();
      settle();
    }
    RC_ASSERT(leader_serves());
    RC_ASSERT(!state().reassignment.has_value());
    RC_ASSERT(state().replicas == target);
    for (const BrokerId replica : target) RC_ASSERT(held_[replica] == committed_);
  }

 private:
  const PartitionState& state() const { return view_.topics.at("t").partitions[0].state; }
  bool up(BrokerId id) const { return make_roster(view_, requests_).live(id); }
  bool leader_serves() const { return up(state().leader); }
  const wire::IsrProposal* open_proposal() const {
    const bool open = !sent_.empty() && sent_.back().partition_epoch == state().partition_epoch;
    return open ? &sent_.back() : nullptr;
  }

  void start(BrokerId id) {
    if (view_.registrations.contains(id)) return;
    const BrokerEpoch epoch(++zxid_);
    view_.registrations[id] = {{.id = id, .epoch = epoch}, intact_since_[id]};
    if (!intact_since_[id].valid()) intact_since_[id] = epoch;
    requests_.focus.everything = true;
  }
  void stop(BrokerId id) {
    view_.registrations.erase(id);
    requests_.focus.everything = true;
  }
  void lose_power(BrokerId id) {
    if (!lossy_ || suspect_.valid()) return;
    stop(id);
    suspect_ = id;
    held_[id] = 0;
    intact_since_[id] = BrokerEpoch();
  }

  BrokerIds draw_target(Random& random) const {
    BrokerIds target;
    for (const auto size = (lossy_ ? 2 : 1) + random.below(3); target.size() < size;) {
      const BrokerId id(static_cast<int>(1 + random.below(broker_count)));
      if (!contains(target, id)) target.push_back(id);
    }
    return target;
  }
  void reassign(const std::optional<BrokerIds>& target) {
    order_reassignments({"t", {{0, target}}}, view_, requests_);
  }
  void fail_over() {
    Topic& topic = view_.topics.at("t");
    const auto assigned =
        znode::parse_topic(znode::format_topic(topic)).value().partitions[0].state;
    auto read =
        znode::parse_state(znode::format_state(state(), ControllerEpoch(1)), assigned).value();
    read.partition_epoch = state().partition_epoch;
    RC_ASSERT(read == state());
    requests_ = {};
  }

  void produce() {
    if (!leader_serves() || state().isr.size() < std::min(min_insync, state().replication_factor()))
      return;
    BrokerIds members = state().isr;
    const auto* proposal = open_proposal();
    if (proposal != nullptr && proposal->joiner.valid()) members.push_back(proposal->joiner);
    if (!std::ranges::all_of(members, [this](BrokerId id) { return up(id); })) return;
    ++committed_;
    for (const BrokerId member : members) held_[member] = committed_;
  }
  void catch_up(BrokerId id) {
    if (!leader_serves() || !up(id) || !contains(state().replicas, id)) return;
    held_[id] = held_[state().leader];
    if (contains(state().isr, id) || open_proposal() != nullptr) return;
    sent_.push_back({{"t", 0}, {}, state().partition_epoch, state().isr, id, view_.handled.at(id)});
    sent_.back().isr.push_back(id);
  }
  void shrink(BrokerId id) {
    if (!leader_serves() || id == state().leader || open_proposal() != nullptr) return;
    sent_.push_back({{"t", 0}, {}, state().partition_epoch, state().isr});
    std::erase(sent_.back().isr, id);
  }
  /// The last one, however stale.
  void deliver_proposals() {
    if (sent_.empty()) return;
    requests_.proposals[{"t", 0}] = sent_.back();
    requests_.focus.partitions.insert({"t", 0});
  }
  void report_struck_logs() {
    for (const BrokerId id : state().struck) {
      if (!up(id)) continue;
      requests_.struck_replicas[{"t", 0}][id] = {
          view_.handled.at(id), state().leader_epoch, {LeaderEpoch(), Offset(held_[id])}};
      requests_.focus.partitions.insert({"t", 0});
    }
  }

  bool step() {
    const Plan plan = make_plan(view_, requests_, BehavesLike::faultline);
    if (plan.empty()) {
      requests_.settle();
      return false;
    }
    apply(plan, view_, requests_);
    if (view_.topics.empty() || !view_.topics.at("t").whole()) return true;
    for (auto& [id, records] : held_) {
      if (!contains(state().replicas, id)) records = 0;
    }
    if (up(suspect_) &&
        (contains(state().isr, suspect_) || !contains(state().replicas, suspect_))) {
      suspect_ = BrokerId();
    }
    check();
    report_struck_logs();
    return true;
  }
  void settle() {
    for (int steps = 0; step(); ++steps) RC_ASSERT(steps < 20);
  }

  void check() {
    std::size_t trusted = 0;
    for (const BrokerIds* brokers : {&state().isr, &state().eligible, &state().struck}) {
      for (const BrokerId id : *brokers) {
        RC_ASSERT(contains(state().replicas, id));
        RC_ASSERT(held_[id] == committed_ || id == suspect_);
        ++trusted;
      }
    }
    RC_ASSERT(trusted >= std::min(min_insync, state().replication_factor()));
    if (leader_serves()) RC_ASSERT(held_[state().leader] == committed_);
  }

  bool lossy_;
  View view_;
  Requests requests_;
  std::int64_t zxid_ = 0;
  std::map<BrokerId, BrokerEpoch> intact_since_;
  std::map<BrokerId, int> held_;
  int committed_ = 0;
  BrokerId suspect_;
  std::vector<wire::IsrProposal> sent_;
};

RC_GTEST_PROP(Reassignment, KeepsCommittedRecordsThroughFaultsAndThenCompletes, (bool lossy)) {
  // Each seed is one action, so that a failure shrinks to the few that matter.
  const auto seed = rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
  Cluster cluster(lossy);
  for (const std::uint64_t action :
       *rc::gen::scale(20, rc::gen::container<std::vector<std::uint64_t>>(seed))) {
    Random random(action);
    cluster.act(random);
  }
  cluster.heal();
}

}  // namespace
}  // namespace faultline::controller
