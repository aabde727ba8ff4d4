#include "chaos/plan.hpp"

#include <algorithm>
#include <iterator>
#include <map>

#include "chaos/budget.hpp"
#include "core/runtime/random.hpp"
#include "scenarios/cluster/layout.hpp"
#include "scenarios/model/replies.hpp"

namespace faultline::chaos {
namespace {

using scenario::Fault;
using scenario::FaultKind;
using scenario::MomentKind;
using scenario::Scenario;
using scenario::Target;
using scenario::TargetKind;

constexpr Duration shortest_fault = 100ms;
constexpr Duration longest_fault = 60s;
constexpr double share_past_the_session = 1.0 / 3;

/// Most faults are for the brokers, however many clients there are.
constexpr Tier weighted_tiers[] = {Tier::brokers, Tier::brokers, Tier::zookeepers, Tier::clients};

template <class Range>
auto pick(const Range& choices, Random& random) {
  return choices[random.below(std::size(choices))];
}

/// So that a plan reads well when it is written out.
Duration whole_millis(Duration duration) {
  return std::chrono::ceil<std::chrono::milliseconds>(duration);
}

/// In [low, high], with each doubling of `low` about as likely as the next.
Duration draw_any_scale(Duration low, Duration high, Random& random) {
  std::uint64_t doublings = 1;
  while (low * (std::int64_t{1} << doublings) < high) ++doublings;
  const Duration from = low * (std::int64_t{1} << random.below(doublings));
  return whole_millis(random.between(from, std::min(2 * from, high)));
}

/// Close to exponential, so that faults come in bursts, but without std::log, whose last bit
/// differs between C libraries.
Duration draw_gap(Duration mean, Random& random) {
  constexpr std::int64_t steps_in_mean = 64;
  const Duration step = mean / steps_in_mean;
  Duration gap = random.between(Duration::zero(), 2 * step);
  while (random.below(steps_in_mean) != 0) gap += step;
  return gap;
}

Duration draw_length(Duration session_timeout, Random& random) {
  const Duration divide = std::clamp(session_timeout, shortest_fault, longest_fault);
  if (!random.chance(share_past_the_session)) return draw_any_scale(shortest_fault, divide, random);
  return whole_millis(random.between(divide, longest_fault));
}

/// Whom a node is cut off from: everyone, or only some of those that it talks to.
std::vector<Target> draw_other_side(Tier tier, const Scenario& scenario, Random& random) {
  const Target brokers{TargetKind::brokers};
  const Target zookeepers{TargetKind::zookeepers};
  std::vector<std::vector<Target>> sides = {{}, {}};
  if (tier == Tier::brokers) {
    sides.insert(sides.end(), {{zookeepers}, {brokers, zookeepers}});
    if (scenario.cluster.brokers > 1) sides.push_back({brokers});
    if (!scenario.producers.empty() || !scenario.processes.empty())
      sides.push_back({{TargetKind::clients}});
  } else if (tier == Tier::zookeepers) {
    sides.push_back({brokers});
    if (scenario.cluster.zookeepers > 1) sides.push_back({zookeepers});
  }
  return pick(sides, random);
}

/// A few replies to writes or commits, and an error that a broker could well have given.
void draw_replies(Fault& fault, Random& random) {
  using enum wire::ErrorCode;
  constexpr wire::ErrorCode to_writes[] = {not_leader_or_follower, not_enough_replicas,
                                           request_timed_out};
  constexpr wire::ErrorCode to_commits[] = {not_coordinator, coordinator_load_in_progress};
  const TargetKind target = fault.targets[0].kind;
  const bool commits =
      target == TargetKind::consumer || (target != TargetKind::producer && random.chance(0.25));
  fault.api = commits ? wire::ApiKey::offset_commit : wire::ApiKey::produce;
  fault.count = static_cast<std::int32_t>(1 + random.below(3));
  if (fault.kind == FaultKind::drop_response) return;
  fault.error = commits ? pick(to_commits, random) : pick(to_writes, random);
}

void draw_values(Fault& fault, const Scenario& scenario, Random& random) {
  switch (fault.kind) {
    case FaultKind::clock_jump:
      fault.by = draw_any_scale(100ms, 1h, random);
      if (random.chance(0.5)) fault.by = -fault.by;
      break;
    case FaultKind::network_partition:
      fault.from = draw_other_side(tier_of(fault.targets[0]), scenario, random);
      fault.one_way = random.chance(0.25);
      break;
    case FaultKind::slow_network: fault.latency = draw_any_scale(5ms, 1s, random); break;
    case FaultKind::slow_disk: fault.latency = draw_any_scale(10ms, 2s, random); break;
    case FaultKind::packet_loss:
      fault.probability = static_cast<double>(1 + random.below(30)) / 100;
      break;
    case FaultKind::perturb:
      fault.point = pick(points_of(tier_of(fault.targets[0])), random);
      fault.probability = static_cast<double>(1 + random.below(10)) / 10;
      fault.latency = draw_any_scale(10ms, 2s, random);
      break;
    case FaultKind::drop_response:
    case FaultKind::error_response: draw_replies(fault, random); break;
    default: break;
  }
}

/// When a fault is over at the latest. An aimed one holds its place in the budget while it waits.
Duration latest_end(const Fault& fault) {
  const Duration wait = fault.on ? std::min(forever, fault.within + fault.after) : 0s;
  return fault.at +
         std::min(forever, wait + (is_instant(fault.kind) ? shortest_fault : fault.lasts));
}

/// One of `pool` that `fault` can hit within the budget.
std::optional<Target> draw_target(const Fault& fault, std::vector<Target> pool,
                                  const Budget& budget, Random& random) {
  std::erase_if(pool, [&](const Target& target) {
    return !can_hit(fault.kind, target.kind) || !budget.allows(target, fault.at, latest_end(fault));
  });
  while (!pool.empty()) {
    const Tier tier = pick(weighted_tiers, random);
    std::vector<Target> members;
    std::ranges::copy_if(pool, std::back_inserter(members),
                         [&](const Target& target) { return tier_of(target) == tier; });
    if (!members.empty()) return pick(members, random);
  }
  return std::nullopt;
}

std::vector<Target> one_by_one(const std::vector<Target>& targets, const Scenario& scenario) {
  std::vector<Target> singles;
  for (const Target& target : targets) {
    std::ranges::copy(single_targets(target, scenario), std::back_inserter(singles));
  }
  return singles;
}

void count_against(Budget& budget, const Fault& fault, const Scenario& scenario) {
  for (const Target& target : one_by_one(fault.targets, scenario)) {
    budget.spend(target, fault.at, latest_end(fault));
  }
}

/// What tends to happen when `fault` heals.
std::optional<MomentKind> draw_aftermath(const Fault& fault, Random& random) {
  using enum MomentKind;
  constexpr MomentKind on_brokers[] = {broker_registration, isr_proposal, isr_change, disk_sync};
  const Target& target = fault.targets[0];
  if (tier_of(target) == Tier::brokers) return pick(on_brokers, random);
  if (tier_of(target) == Tier::zookeepers) return zookeeper_sync;
  return target.kind == TargetKind::producer ? std::nullopt : std::optional(rebalance);
}

class Planner {
 public:
  Planner(const Scenario& scenario, Random random) : scenario_(scenario), random_(random) {
    for (const Fault& fault : scenario.faults) count_against(budget_, fault, scenario);
  }

  std::vector<Fault> draw() && {
    for (Duration time = draw_gap(chaos_.every, random_); has_room(whole_millis(time));
         time += draw_gap(chaos_.every, random_)) {
      budget_.advance_to(whole_millis(time));
      const Fault* fault = add({.at = whole_millis(time)});
      if (fault != nullptr && chaos_.aimed > 0 && random_.chance(*chaos_.aimed)) follow_up(*fault);
    }
    std::vector<Fault> faults;
    for (auto& [at, fault] : by_time_) faults.push_back(std::move(fault));
    return faults;
  }

 private:
  bool has_room(Duration at) const { return at + shortest_fault <= scenario_.duration; }

  void follow_up(const Fault& first) {
    const Duration healed = latest_end(first) + 1ms;
    const auto moment = draw_aftermath(first, random_);
    if (moment && has_room(healed))
      add({.at = healed, .on = scenario::Moment{*moment}, .within = session_timeout_});
  }

  /// Completes `fault`. Null if the budget leaves it no target.
  const Fault* add(Fault fault) {
    fault.kind = pick(chaos_.kinds, random_);
    const Duration length = draw_length(session_timeout_, random_);
    fault.lasts = is_instant(fault.kind) ? shortest_fault : length;
    const auto target = draw_target(fault, pool_, budget_, random_);
    if (!target) return nullptr;
    fault.targets = {*target};
    draw_values(fault, scenario_, random_);
    count_against(budget_, fault, scenario_);
    return &by_time_.emplace(fault.at, fault)->second;
  }

  const Scenario& scenario_;
  const scenario::Chaos& chaos_ = *scenario_.chaos;
  const Duration session_timeout_ = scenario_.cluster.broker.zookeeper_session_timeout;
  const std::vector<Target> pool_ = one_by_one(chaos_.targets, scenario_);
  Budget budget_{chaos_.max_down};
  Random random_;
  std::multimap<Duration, Fault> by_time_;
};

}  // namespace

Scenario plan_faults(Scenario scenario, std::uint64_t seed) {
  if (!scenario.chaos) return scenario;
  const std::vector<Fault> drawn = Planner(scenario, Random(seed).stream("chaos")).draw();
  const std::vector<Fault> listed = std::exchange(scenario.faults, {});
  std::ranges::merge(listed, drawn, std::back_inserter(scenario.faults), {}, &Fault::at,
                     &Fault::at);
  scenario.chaos.reset();
  return scenario;
}

}  // namespace faultline::chaos
