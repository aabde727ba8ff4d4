#include "chaos/compare/shared_faults.hpp"

#include <algorithm>
#include <tuple>

#include "chaos/budget.hpp"
#include "chaos/plan.hpp"
#include "scenarios/model/write.hpp"

namespace faultline::chaos {
namespace {

using scenario::Scenario;

auto terms_of(const scenario::Chaos& chaos) {
  return std::tie(chaos.kinds, chaos.targets, chaos.every, chaos.max_down, chaos.aimed);
}

bool ask_for_the_same_faults(const Scenario& one, const Scenario& other) {
  if (one.faults != other.faults || one.chaos.has_value() != other.chaos.has_value()) return false;
  if (!one.chaos) return true;
  const scenario::Target clients{scenario::TargetKind::clients};
  return one.duration == other.duration && terms_of(*one.chaos) == terms_of(*other.chaos) &&
         single_targets(clients, one) == single_targets(clients, other);
}

/// Every server of a stand-in is in each variant, and a fault that outlasts its session outlasts
/// each variant's. It has the most followers, or one variant without any would spare them all.
void make_room_for(const Scenario& variant, Scenario& stand_in) {
  scenario::ClusterSpec& cluster = stand_in.cluster;
  const std::int32_t all_brokers = std::min(cluster.all_brokers(), variant.cluster.all_brokers());
  cluster.brokers = std::min(cluster.brokers, variant.cluster.brokers);
  cluster.added_brokers = all_brokers - cluster.brokers;
  cluster.zookeepers = std::min(cluster.zookeepers, variant.cluster.zookeepers);
  Duration& session = cluster.broker.zookeeper_session_timeout;
  session = std::max(session, variant.cluster.broker.zookeeper_session_timeout);
  for (scenario::TopicSpec& topic : stand_in.topics) {
    if (const scenario::TopicSpec* same = variant.find_topic(topic.name)) {
      topic.replication_factor = std::max(topic.replication_factor, same->replication_factor);
    }
  }
}

auto family_of(const Scenario& variant, auto& stand_ins) {
  return std::ranges::find_if(
      stand_ins, [&](const Scenario& each) { return ask_for_the_same_faults(each, variant); });
}

}  // namespace

void SharedFaults::add(const Scenario& variant) {
  const auto stand_in = family_of(variant, stand_ins_);
  if (stand_in == stand_ins_.end()) return stand_ins_.push_back(variant);
  make_room_for(variant, *stand_in);
}

Scenario SharedFaults::planned(const Scenario& variant, std::uint64_t seed) const {
  Scenario own = plan_faults(variant, seed);
  std::vector<scenario::Fault> shared = plan_faults(*family_of(variant, stand_ins_), seed).faults;
  if (own.faults == shared) return own;
  own.faults = std::move(shared);
  own.overrides.emplace_back("chaos=null");
  own.overrides.push_back("faults=" + scenario::on_one_line(scenario::to_json(own.faults)));
  return own;
}

}  // namespace faultline::chaos
