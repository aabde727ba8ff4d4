#include "chaos/plan.hpp"

#include <algorithm>
#include <iterator>

#include "chaos/budget.hpp"
#include "core/runtime/random.hpp"
#include "scenarios/cluster/layout.hpp"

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

constexpr MomentKind aimed_at[] = {
    MomentKind::leader_change, MomentKind::isr_proposal,        MomentKind::isr_change,
    MomentKind::rebalance,     MomentKind::broker_registration, MomentKind::zookeeper_sync,
    MomentKind::disk_sync};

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
    if (!scenario.producers.empty()) sides.push_back({{TargetKind::clients}});
  } else if (tier == Tier::zookeepers) {
    sides.push_back({brokers});
    if (scenario.cluster.zookeepers > 1) sides.push_back({zookeepers});
  }
  return pick(sides, random);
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

std::vector<Fault> draw_faults(const Scenario& scenario, Random random) {
  const scenario::Chaos& chaos = *scenario.chaos;
  const std::vector<Target> pool = one_by_one(chaos.targets, scenario);
  Budget budget(chaos.max_down);
  for (const Fault& fault : scenario.faults) count_against(budget, fault, scenario);

  std::vector<Fault> faults;
  for (Duration time = draw_gap(chaos.every, random);
       whole_millis(time) + shortest_fault <= scenario.duration;
       time += draw_gap(chaos.every, random)) {
    Fault fault{.at = whole_millis(time), .kind = pick(chaos.kinds, random)};
    const Duration length = draw_length(scenario.cluster.broker.zookeeper_session_timeout, random);
    fault.lasts = is_instant(fault.kind) ? shortest_fault : length;
    if (chaos.aimed > 0 && random.chance(*chaos.aimed)) {
      fault.on = {pick(aimed_at, random)};
      fault.within = chaos.every;
    }
    budget.advance_to(fault.at);
    const auto target = draw_target(fault, pool, budget, random);
    if (!target) continue;
    fault.targets = {*target};
    draw_values(fault, scenario, random);
    count_against(budget, fault, scenario);
    faults.push_back(std::move(fault));
  }
  return faults;
}

}  // namespace

Scenario plan_faults(Scenario scenario, std::uint64_t seed) {
  if (!scenario.chaos) return scenario;
  const std::vector<Fault> drawn = draw_faults(scenario, Random(seed).stream("chaos"));
  const std::vector<Fault> listed = std::exchange(scenario.faults, {});
  std::ranges::merge(listed, drawn, std::back_inserter(scenario.faults), {}, &Fault::at,
                     &Fault::at);
  scenario.chaos.reset();
  return scenario;
}

}  // namespace faultline::chaos
