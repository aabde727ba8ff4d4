#include "scenarios/cluster/simulated/hosted_node.hpp"

#include "core/broker/broker.hpp"
#include "core/zookeeper/server.hpp"
#include "scenarios/cluster/simulated/deployment.hpp"
#include "scenarios/cluster/simulated/tap.hpp"
#include "scenarios/cluster/start_client.hpp"
#include "scenarios/cluster/user_code.hpp"
#include "scenarios/model/profile.hpp"

namespace faultline::scenario {
namespace {

/// That of an ordinary quartz crystal.
constexpr double greatest_clock_drift = 50e-6;

bool may_harm_replies(const Scenario& scenario) {
  return scenario.served || std::ranges::any_of(scenario.faults, acts_on_replies, &Fault::kind);
}

NodeExit to_node_exit(sim::Exit::Cause cause) {
  if (cause == sim::Exit::Cause::clean) return NodeExit::clean;
  return cause == sim::Exit::Cause::killed ? NodeExit::killed : NodeExit::failed;
}

}  // namespace

sim::ProcessOptions logging_as(std::string_view node, const RunOptions& options,
                               const sim::Simulation& simulation) {
  if (!options.logs(node)) return {};
  auto log = [&options, &simulation, name = std::string(node)](LogLevel level,
                                                               std::string_view text) {
    options.log({simulation.now(), name, level, text});
  };
  return {.log = log, .log_level = options.log_level};
}

HostedNode::HostedNode(sim::Simulation& simulation, const Stage& stage, ReplyFaults& reply_faults,
                       NodeIndex index, NodeSpec spec, std::optional<Endpoint> advertised)
    : simulation_(simulation),
      stage_(stage),
      index_(index),
      spec_(std::move(spec)),
      advertised_(std::move(advertised)),
      machine_(simulation.add_machine(host_name(spec_), machine_profile())),
      supervisor_(simulation, machine_, spec_.name, process_options(reply_faults)) {}

bool HostedNode::ready() const {
  if (!supervisor_.up()) return false;
  return spec_.is_client() ? application_->ready()
                           : registered_ || spec_.kind == TargetKind::zookeeper;
}

void HostedNode::go() {
  time_zero_ = simulation_.now();
  if (application_ != nullptr) supervisor_.process().execute([&] { application_->go(0s); });
}

bool HostedNode::at_rest() const {
  if (supervisor_.has_waking_zombie()) return false;
  if (supervisor_.held_down()) return true;
  return spec_.is_client() ? supervisor_.up() && application_->idle() : ready();
}

sim::Fault HostedNode::stall() {
  count_stalls(1);
  return sim::Fault([this] { count_stalls(-1); });
}

void HostedNode::count_stalls(int change) {
  stalls_ += change;
  supervisor_.process().execute([this] { application_->set_stalled(stalls_ > 0); });
}

sim::MachineProfile HostedNode::machine_profile() const {
  const double draw = simulation_.random("drift of " + host_name(spec_)).fraction();
  const ClusterSpec& cluster = stage_.scenario.cluster;
  return {.rack = spec_.rack,
          .disk = disk_profile(cluster),
          .clock_drift = (2 * draw - 1) * greatest_clock_drift,
          .prices = cluster.cpu.*cpu_role(spec_.kind)};
}

sim::ProcessOptions HostedNode::process_options(ReplyFaults& reply_faults) {
  sim::ProcessOptions options = logging_as(spec_.name, stage_.options, simulation_);
  options.factory = [this](Runtime& runtime) { return build(runtime); };
  options.observer = this;
  options.defect = stage_.options.defect;
  if (ProbeHits* hits = stage_.options.probes) {
    options.on_probe = [hits](std::string_view name) { ++(*hits)[std::string(name)]; };
  }
  options.on_sync = [this] { stage_.lookout.sync_began(index_); };
  GuestClock guest;
  if (spec_.kind == TargetKind::process) {
    guest = [this] { return supervisor_.process().runtime().clock().wall_time(); };
  }
  if (guest || (spec_.is_client() && may_harm_replies(stage_.scenario))) {
    options.on_connect = tapping(stage_, reply_faults, host_name(spec_), guest);
  }
  options.on_exit = [this](const sim::Exit& exit) { on_exit(exit); };
  return options;
}

std::unique_ptr<Service> HostedNode::build(Runtime& runtime) {
  ++lives_;
  runtime.log(LogLevel::info, "process starts, life {}", lives_);
  stage_.judge.node_started(spec_.name);
  if (spec_.is_client()) return build_client(runtime);
  const ClusterSpec& cluster = stage_.scenario.cluster;
  if (spec_.kind == TargetKind::zookeeper) {
    return std::make_unique<zookeeper::Server>(runtime, zookeeper_settings(cluster, spec_));
  }
  BrokerSettings settings = broker_settings(cluster, spec_);
  if (advertised_) settings.advertised_listener = *advertised_;
  return std::make_unique<broker::Broker>(runtime, std::move(settings));
}

std::unique_ptr<Service> HostedNode::build_client(Runtime& runtime) {
  const Scenario& scenario = stage_.scenario;
  Launch launch{spec_.number, lives_, bootstrap_servers(scenario.cluster), spec_.rack};
  auto application =
      spec_.kind == TargetKind::process
          ? stage_.options.user_code->start(stage_, spec_, machine_, runtime, std::move(launch))
          : start_client(runtime, scenario, spec_, std::move(launch), stage_.judge.history());
  if (time_zero_) application->go(simulation_.now() - *time_zero_);
  application->set_stalled(stalls_ > 0);
  application_ = application.get();
  return application;
}

void HostedNode::on_exit(const sim::Exit& exit) {
  application_ = nullptr;
  session_.reset();
  registered_ = false;
  stage_.judge.node_exited(spec_.name, to_node_exit(exit.cause), exit.reason);
}

void HostedNode::observe(const Event& event) {
  event.match([&](const event::BrokerRegistered&) { registered_ = true; },
              [&](const event::ZooKeeperSessionEstablished& established) {
                session_ = {zookeeper::SessionId{established.session},
                            std::string(established.password)};
              });
  stage_.lookout.observe(index_, event);
  stage_.witness.observe(event);
}

}  // namespace faultline::scenario
