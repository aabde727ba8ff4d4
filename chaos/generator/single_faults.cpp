#include "chaos/generator/single_faults.hpp"

#include "scenarios/model/points.hpp"

namespace faultline::chaos {
namespace {

using scenario::Fault;
using scenario::FaultKind;
using scenario::Moment;
using scenario::MomentKind;
using scenario::Target;
using scenario::TargetKind;

std::optional<Tier> tier_of_subject(MomentKind kind) {
  if (kind == MomentKind::disk_sync) return std::nullopt;
  const bool in_zookeeper =
      kind == MomentKind::zookeeper_election || kind == MomentKind::zookeeper_sync;
  return in_zookeeper ? Tier::zookeepers : Tier::brokers;
}

Target whole(Tier tier) {
  if (tier == Tier::clients) return {TargetKind::clients};
  return {tier == Tier::brokers ? TargetKind::brokers : TargetKind::zookeepers};
}

/// A ZooKeeper server that loses its disk ends every promise, which would leave nothing to check.
bool is_worth_trying(FaultKind kind, Tier tier) {
  return can_hit(kind, whole(tier).kind) && (kind != FaultKind::wipe || tier == Tier::brokers);
}

Tier tier_for(FaultKind kind, const Palette& palette) {
  const auto tier = draw::weighted<Tier>({{palette.brokers, Tier::brokers},
                                          {palette.zookeepers, Tier::zookeepers},
                                          {palette.clients, Tier::clients}});
  if (is_worth_trying(kind, tier)) return tier;
  return !can_hit(kind, TargetKind::brokers) ? Tier::clients : Tier::brokers;
}

}  // namespace

SingleFaults::SingleFaults(const scenario::Scenario& world, const Palette& palette)
    : world_(world), palette_(palette), partition_{world.topics.front().name, 0} {}

Moment SingleFaults::draw_moment() const {
  Moment moment{draw::weighted(palette_.moments)};
  if (concerns_a_partition(moment.kind) && draw::percent(85)) moment.partition = partition_;
  return moment;
}

Fault SingleFaults::draw_fault(const std::optional<Moment>& moment) const {
  Fault fault{.kind = draw::weighted(palette_.kinds), .on = moment};
  const Tier tier = tier_for(fault.kind, palette_);
  // Whose sync comes next is not known, and it may be a ZooKeeper server's.
  const bool suits_subject =
      moment && tier != Tier::clients &&
      (tier_of_subject(moment->kind) ? tier_of_subject(moment->kind) == tier
                                     : is_worth_trying(fault.kind, Tier::zookeepers));
  if (fault.kind == FaultKind::depose) {
    fault.targets = {{TargetKind::controller}};
  } else if (fault.kind == FaultKind::stall) {
    fault.targets = {draw::one_of(world_.groups).member()};
  } else {
    const bool on_subject = suits_subject && draw::percent(55);
    fault.targets = {on_subject ? Target{TargetKind::subject} : draw_target(tier)};
  }
  draw_values(fault, tier);
  return fault;
}

Target SingleFaults::draw_target(Tier tier) const {
  using enum TargetKind;
  const auto numbered = [](TargetKind kind, std::int32_t count) {
    return Target{kind, "", static_cast<std::int32_t>(draw::number(1, count))};
  };
  if (tier == Tier::clients) {
    if (draw::percent(palette_.clients > palette_.brokers ? 10 : 50)) {
      return {producer, draw::one_of(world_.producers).name};
    }
    return draw::percent(50) ? world_.groups.back().member() : draw::one_of(world_.groups).member();
  }
  if (tier == Tier::zookeepers) {
    const Target any = numbered(zookeeper, world_.cluster.zookeepers);
    return draw::weighted<Target>({{5, any}, {4, {zookeeper_leader}}, {1, {zookeepers}}});
  }
  const Target any = numbered(broker, world_.cluster.all_brokers());
  draw::Odds<Target> odds{
      {8, role(leader)}, {6, role(follower)}, {1, role(followers)}, {3, {controller}},
      {3, any},          {1, {brokers}}};
  if (!world_.groups.empty()) {
    odds.push_back({palette_.clients > 0 ? 12 : 1, {coordinator, world_.groups.back().name}});
  }
  for (const scenario::ProducerSpec* writer : world_.writers()) {
    if (!writer->transactional()) continue;
    odds.push_back({10, {transaction_coordinator, writer->name}});
    odds.push_back({4, {leader, writer->topic}});
  }
  return draw::weighted(odds);
}

std::vector<Target> SingleFaults::draw_far_side(Tier tier) const {
  using enum TargetKind;
  using Side = std::vector<Target>;
  if (tier == Tier::clients) return draw::percent(70) ? Side() : Side{role(leader)};
  if (tier == Tier::zookeepers) {
    return draw::weighted<Side>(
        {{4, {}}, {3, {{zookeepers}}}, {1, {{zookeeper_leader}}}, {1, {{brokers}}}});
  }
  return draw::weighted<Side>({{3, {}},
                               {4, {{brokers}}},
                               {4, {{brokers}, {zookeepers}}},
                               {2, {{zookeepers}}},
                               {3, {role(leader)}},
                               {2, {role(follower)}},
                               {2, {{controller}}},
                               {1, {{clients}}}});
}

void SingleFaults::draw_values(Fault& fault, Tier tier) const {
  switch (fault.kind) {
    case FaultKind::clock_jump:
      fault.by = draw::any_scale(100ms, 1h);
      if (draw::percent(50)) fault.by = -fault.by;
      break;
    case FaultKind::network_partition:
      fault.from = draw_far_side(tier);
      if (fault.from == fault.targets) fault.from = {whole(tier)};
      fault.one_way = draw::percent(20);
      break;
    case FaultKind::slow_network: fault.latency = draw::any_scale(10ms, 600ms); break;
    case FaultKind::slow_disk: fault.latency = draw::any_scale(10ms, 2s); break;
    case FaultKind::packet_loss: fault.probability = draw::one_of({0.05, 0.2, 0.4}); break;
    case FaultKind::perturb:
      fault.point = draw::one_of(points_of(tier));
      fault.probability = draw::one_of({0.3, 1.0});
      fault.latency = draw::any_scale(50ms, 4s);
      break;
    default: break;
  }
}

Duration SingleFaults::draw_length(FaultKind kind) const {
  const BrokerSettings& broker = world_.cluster.broker;
  const ZooKeeperSettings& zookeeper = world_.cluster.zookeeper;
  draw::Odds<Duration> time_outs{
      {2 * palette_.brokers, broker.zookeeper_session_timeout},
      {palette_.brokers, std::min<Duration>(broker.replica_lag_time_max, 5s)},
      {palette_.zookeepers, zookeeper.tick_time * zookeeper.sync_limit}};
  if (!world_.groups.empty()) {
    time_outs.emplace_back(3 * palette_.clients, world_.groups.back().settings.session_timeout);
  }
  const Duration time_out = draw::weighted(time_outs);
  if (is_instant(kind) || draw::percent(25)) return draw::any_scale(20ms, time_out);
  return draw::time(time_out, 3 * time_out);
}

Fault SingleFaults::draw_background_perturbation() const {
  const std::string_view point = draw::one_of(scenario::perturbation_points());
  Fault fault{.kind = FaultKind::perturb,
              .targets = {whole(tier_that_runs(point))},
              .point = std::string(point)};
  fault.probability = draw::one_of({0.02, 0.1, 0.3});
  fault.latency = draw::any_scale(10ms, 1s);
  return fault;
}

std::vector<Fault> SingleFaults::draw_lasting_fault() const {
  using enum FaultKind;
  if (palette_.clients > 0 && draw::percent(85)) {
    const scenario::GroupSpec& group = world_.groups.back();
    const Target member = group.member();
    const Fault restart{.kind = stop, .targets = {member}, .lasts = 10ms};
    Fault fault{.kind = draw::one_of({stall, stall, stall, pause, kill}),
                .targets = {member},
                .lasts = forever};
    fault.on = Moment{MomentKind::rebalance};
    const Duration heartbeat = group.settings.heartbeat_interval;
    fault.after = draw::time(heartbeat / 2, heartbeat * 3 / 2);
    if (draw::percent(15)) return {fault, restart};
    const Fault slow_rebalance{.kind = perturb,
                               .targets = {{TargetKind::clients}},
                               .lasts = 4s,
                               .latency = heartbeat * 8,
                               .probability = 1,
                               .point = "consumer.assignor-is-slow"};
    return {fault, slow_rebalance, restart};
  }
  Fault fault{
      .kind = draw::one_of({network_partition, network_partition, network_partition, pause, kill}),
      .targets = {role(TargetKind::follower)},
      .lasts = forever};
  fault.at = draw::time(3s, 3900ms);
  if (fault.kind == network_partition) fault.from = {role(TargetKind::leader)};
  return {fault};
}

}  // namespace faultline::chaos
