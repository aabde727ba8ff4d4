#include "core/broker/membership.hpp"

#include "core/runtime/events.hpp"

namespace faultline::broker {

Membership::Membership(Runtime& runtime, const BrokerSettings& settings, std::string cluster_id,
                       Handlers handlers)
    : runtime_(runtime),
      settings_(settings),
      cluster_id_(std::move(cluster_id)),
      handlers_(std::move(handlers)) {
  open_session();
}

void Membership::enter(BrokerEpoch intact_since) {
  entered_ = true;
  intact_since_ = intact_since;
  register_if_ready();
}

controller::Controller* Membership::controller() {
  return candidacy_ ? candidacy_->controller() : nullptr;
}

Handle Membership::leave(Callback<> done) {
  end_session();
  return zookeeper_->close(std::move(done));
}

void Membership::open_session() {
  zookeeper_ = std::make_unique<zookeeper::Client>(
      runtime_,
      zookeeper::ClientOptions{.servers = settings_.zookeeper_connect,
                               .chroot = settings_.zookeeper_chroot,
                               .session_timeout = settings_.zookeeper_session_timeout},
      [this](zookeeper::SessionEvent event) {
        if (event.type != zookeeper::SessionEvent::Type::expired) return;
        runtime_.log(LogLevel::warning, "the ZooKeeper session has expired; registering anew");
        runtime_.probe("broker.session-expires");
        end_session();
        open_session();
      },
      [this](const zookeeper::WatchEvent& event) {
        if (registrar_) registrar_->on_watch_event(event);
        if (candidacy_) candidacy_->on_watch_event(event);
      });
  using IfAbsent = controller::ClusterFinder::IfAbsent;
  finder_.emplace(runtime_, *zookeeper_,
                  cluster_id_.empty() ? IfAbsent::found_one : IfAbsent::report,
                  [this](const std::string& id) { on_cluster_found(id); });
  producer_ids_.emplace(runtime_, *zookeeper_, settings_.broker_id);
}

void Membership::on_cluster_found(const std::string& id) {
  if (!cluster_id_.empty() && id != cluster_id_) {
    return runtime_.exit(
        ExitStatus::failed,
        fmt::format("{} belongs to cluster {}, but ZooKeeper holds {}; point zookeeper.connect at "
                    "the directory's cluster, or choose an empty directory",
                    settings_.log_dir, cluster_id_, id.empty() ? "none" : "cluster " + id));
  }
  cluster_id_ = id;
  finder_.reset();
  register_if_ready();
  handlers_.on_cluster_found();
}

void Membership::register_if_ready() {
  if (finder_ || !entered_) return;
  const controller::Registration registration{
      .broker = {.id = settings_.broker_id,
                 .rack = settings_.broker_rack,
                 .for_clients = settings_.advertised_listener,
                 .for_brokers = settings_.advertised_inter_broker_listener},
      .intact_since = intact_since_};
  registrar_.emplace(runtime_, *zookeeper_, registration,
                     [this](BrokerEpoch epoch) { on_registered(epoch); });
}

void Membership::end_session() {
  epoch_ = BrokerEpoch();
  if (candidacy_) candidacy_->step_down();
  candidacy_.reset();
  registrar_.reset();
  finder_.reset();
  producer_ids_.reset();
}

void Membership::on_registered(BrokerEpoch epoch) {
  runtime_.log(LogLevel::info, "registered as broker {}, epoch {}", settings_.broker_id, epoch);
  runtime_.observe(event::BrokerRegistered{settings_.broker_id, epoch, intact_since_.valid()});
  epoch_ = epoch;
  if (!intact_since_.valid()) intact_since_ = epoch;
  candidacy_.emplace(runtime_, *zookeeper_, settings_);
  handlers_.on_registered(epoch);
}

}  // namespace faultline::broker
