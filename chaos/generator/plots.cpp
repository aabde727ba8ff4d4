#include "chaos/generator/plots.hpp"

namespace faultline::chaos {
namespace {

using scenario::Fault;
using scenario::FaultKind;
using scenario::MomentKind;
using scenario::Target;
using scenario::TargetKind;

class Narrator {
 public:
  explicit Narrator(const scenario::Scenario& world)
      : world_(world), session_(world.cluster.broker.zookeeper_session_timeout) {}

  std::vector<Fault> tell(Plot plot) && {
    switch (plot) {
      case Plot::bad_homecoming: bad_homecoming(); break;
      case Plot::quick_elections: quick_elections(); break;
      case Plot::late_controller: late_controller(); break;
      case Plot::blackout: blackout(); break;
      case Plot::shifting_quorum: shifting_quorum(); break;
      case Plot::sleeping_member: sleeping_member(); break;
      case Plot::late_write: late_write(); break;
      case Plot::lost_decision: lost_decision(); break;
      case Plot::risen_writer: risen_writer(); break;
      case Plot::hasty_handover: hasty_handover(); break;
    }
    return std::move(faults_);
  }

 private:
  using enum FaultKind;

  void bad_homecoming() {
    const bool loses_data = draw::percent(35);
    const Duration away = draw::time(loses_data ? session_ / 10 : session_ * 5 / 2, session_ * 3);
    const FaultKind kind =
        loses_data ? draw::one_of({wipe, wipe, power_loss}) : draw::one_of({kill, stop, pause});
    add(0s, kind, follower(), away);
    if (!loses_data && draw::percent(85)) {
      const Duration at = draw::time(session_ * 5 / 4, away);
      draw::percent(70) ? unseat_leader(at) : add(at, kill, {TargetKind::brokers}, away - at);
    }
    aim(MomentKind::isr_proposal, add(away, network_partition, subject(), sessions(2, 3))).from = {
        leader()};
    const bool on_change = draw::percent(50);
    Fault& second =
        aim(on_change ? MomentKind::isr_change : MomentKind::isr_proposal, unseat_leader(away));
    if (!on_change || draw::percent(50)) second.after = draw::any_scale(20ms, 300ms);
  }

  void quick_elections() {
    if (draw::percent(60)) {
      Fault& in_the_dark = add(0s, perturb, follower(), sessions(3, 6));
      in_the_dark.point = "broker.cluster-update-is-put-off";
      in_the_dark.probability = 1;
    }
    Duration at = draw::time(200ms, 500ms);
    if (draw::percent(70)) add(0s, network_partition, follower(), at + 50ms).from = {leader()};
    for (auto left = draw::number(2, 4); left > 0; --left) {
      unseat_leader(at);
      at += draw::time(session_ / 4, session_ * 3 / 2);
    }
  }

  void late_controller() {
    const Duration late = draw::any_scale(40ms, session_ / 2);
    const FaultKind kind =
        draw::one_of({slow_network, network_partition, network_partition, pause});
    Fault& delay = add(0s, kind, {TargetKind::controller}, kind == slow_network ? session_ : late);
    if (kind == slow_network) delay.latency = late;
    if (kind == network_partition) delay.from = {{TargetKind::zookeepers}};

    const Target bounced = draw::one_of({leader(), follower()});
    const FaultKind bounce = draw::one_of({stop, stop, expire_session});
    add(1ms, bounce, bounced, draw::any_scale(10ms, session_));
    if (draw::percent(60)) add(draw::time(1ms, late), depose, {TargetKind::controller}, 0s);
  }

  void blackout() {
    const Target dark = draw::weighted<Target>(
        {{4, {TargetKind::brokers}}, {1, leader()}, {1, {TargetKind::zookeepers}}});
    Fault& fault = add(0s, power_loss, dark, draw::any_scale(100ms, session_));
    if (draw::percent(50)) aim(MomentKind::disk_sync, fault);
  }

  /// Each server goes away in turn, just before the previous one returns.
  void shifting_quorum() {
    const ZooKeeperSettings& zookeeper = world_.cluster.zookeeper;
    const std::int32_t servers = world_.cluster.zookeepers;
    const Duration turn = zookeeper.tick_time * draw::number(3, 6);
    const auto first = static_cast<std::int32_t>(draw::number(0, servers - 1));
    for (std::int32_t step = 0; step < 3; ++step) {
      const FaultKind kind = draw::one_of({kill, kill, power_loss, stop});
      Fault& outage = add(turn * step, kind, {}, turn + draw::time(10ms, turn / 4));
      outage.targets.clear();
      for (std::int32_t each = 0; each < servers / 2; ++each) {
        outage.targets.push_back(
            {TargetKind::zookeeper, "", 1 + (first + step * (servers / 2) + each) % servers});
      }
    }
    // It gives the ensemble something to write.
    add(draw::time(turn / 2, turn), expire_session, follower(), 0s);
    const FaultKind crash = draw::one_of({kill, power_loss});
    aim(MomentKind::zookeeper_sync,
        add(turn, crash, subject(), draw::time(turn / 4, turn * 3 / 2)));
  }

  void sleeping_member() {
    const scenario::GroupSpec& group = world_.groups.back();
    const Target member = group.member();
    const Duration session = group.settings.session_timeout;
    const Duration wakes = draw::time(session * 2, session * 4);
    add(0s, draw::one_of({pause, pause, network_partition, stall}), member, wakes);
    const Duration at = wakes - draw::time(10ms, session / 2);
    if (draw::percent(30)) {
      add(at, draw::one_of({stop, expire_session}), {TargetKind::coordinator, group.name}, session);
    }
    for (std::int32_t others = group.consumers - 1; others > 0; --others) {
      add(at + 1ms * others, stop, member, session);
    }
  }

  void late_write() {
    const scenario::ProducerSpec& writer = draw_writer();
    const Duration patience =
        std::min(writer.settings.delivery_timeout, writer.settings.transaction_timeout);
    const Duration lasts = patience + draw::time(500ms, 3s);
    Fault& cut = add(0s, network_partition, instance_of(writer), lasts);
    cut.one_way = true;
    const auto partitions = world_.find_topic(writer.topic)->partitions;
    cut.from = {{TargetKind::leader, writer.topic,
                 static_cast<std::int32_t>(draw::number(0, partitions - 1))}};
    // Then no later write gets there first.
    if (!draw::percent(40)) return;
    const Duration frozen = sessions(1, 3);
    add(lasts - draw::time(10ms, 400ms), pause, instance_of(writer), frozen);
  }

  void lost_decision() {
    if (draw::percent(70)) put_off_markers(session_ * 2, draw::any_scale(50ms, session_));
    const FaultKind kind = draw::one_of({kill, kill, expire_session, stop, pause});
    aim(MomentKind::transaction_decision, add(1ms, kind, subject(), sessions(1, 2)));
    if (draw::percent(30)) unseat_leader(draw::time(1ms, session_));
  }

  void risen_writer() {
    const Target instance = instance_of(draw_writer());
    for (Duration at{}; at < 3s; at += draw::time(500ms, 2s)) {
      add(at, zombie, instance, draw::any_scale(20ms, 3s));
    }
  }

  void hasty_handover() {
    const scenario::GroupSpec& pipeline = world_.groups.back();
    const Duration rebalance = pipeline.settings.heartbeat_interval;
    put_off_markers(rebalance * 3, draw::time(rebalance, rebalance * 4));
    const FaultKind kind = draw::one_of({stop, stop, stop, kill});
    aim(MomentKind::transaction_decision,
        add(1ms, kind, pipeline.member(), draw::any_scale(10ms, rebalance * 4)))
        .after = draw::any_scale(1ms, 50ms);
  }

  void put_off_markers(Duration lasts, Duration delay) {
    Fault& fault = add(0s, perturb, {TargetKind::brokers}, lasts);
    fault.point = "broker.markers-are-put-off";
    fault.probability = 1;
    fault.latency = delay;
  }

  /// One with transactions, if there is any.
  const scenario::ProducerSpec& draw_writer() const {
    std::vector<const scenario::ProducerSpec*> writers = world_.writers();
    if (world_.has_transactions())
      std::erase_if(writers, [](const auto* each) { return !each->transactional(); });
    return *draw::one_of(writers);
  }

  Target instance_of(const scenario::ProducerSpec& writer) const {
    return {world_.find_producer(writer.name) ? TargetKind::producer : TargetKind::pipeline,
            writer.name};
  }

  Fault& unseat_leader(Duration at) {
    const auto kind = draw::weighted<FaultKind>(
        {{4, expire_session}, {2, kill}, {1, stop}, {1, pause}, {2, network_partition}});
    Fault& fault = add(at, kind, leader(), sessions(1, 3));
    if (kind == network_partition) fault.from = {{TargetKind::brokers}, {TargetKind::zookeepers}};
    return fault;
  }

  /// The reference lasts until the next call.
  Fault& add(Duration at, FaultKind kind, Target target, Duration lasts) {
    return faults_.emplace_back(
        Fault{.at = at, .kind = kind, .targets = {std::move(target)}, .lasts = lasts});
  }

  Fault& aim(MomentKind kind, Fault& fault) const {
    fault.on = {kind};
    if (concerns_a_partition(kind)) fault.on->partition = {world_.topics.front().name, 0};
    fault.within = session_ * 3;
    return fault;
  }

  Duration sessions(int least, int most) const {
    return draw::time(session_ * least, session_ * most);
  }
  Target leader() const { return {TargetKind::leader, world_.topics.front().name}; }
  Target follower() const { return {TargetKind::follower, world_.topics.front().name}; }
  static Target subject() { return {TargetKind::subject}; }

  const scenario::Scenario& world_;
  Duration session_;
  std::vector<Fault> faults_;
};

}  // namespace

std::vector<Fault> draw_plot_faults(Plot plot, const scenario::Scenario& world) {
  return Narrator(world).tell(plot);
}

}  // namespace faultline::chaos
