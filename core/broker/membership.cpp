#include "core/broker/membership.hpp"

#include "core/runtime/events.hpp"

namespace faultline::broker {

Membership::Membership(Runtime& runtime, const BrokerSettings& settings, BrokerEpoch intact_since,
                       std::function<void(BrokerEpoch)> on_registered)
    : runtime_(runtime),
      settings_(settings),
      on_registered_(std::move(on_registered)),
      intact_since_(intact_since) {
  open_session();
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
        end_session();
        open_session();
      },
      [this](const zookeeper::WatchEvent& event) {
        if (registrar_) registrar_->on_watch_event(event);
        if (candidacy_) candidacy_->on_watch_event(event);
      });
  const controller::Registration registration{
      .broker = {.id = settings_.broker_id,
                 .rack = settings_.broker_rack,
                 .for_clients = settings_.advertised_listener,
                 .for_brokers = settings_.advertised_inter_broker_listener},
      .intact_since = intact_since_};
  registrar_.emplace(
      runtime_, *zookeeper_, registration,
      [this](std::string id, BrokerEpoch epoch) { on_registered(std::move(id), epoch); });
  producer_ids_.emplace(runtime_, *zookeeper_, settings_.broker_id);
}

void Membership::end_session() {
  epoch_ = BrokerEpoch();
  if (candidacy_) candidacy_->step_down();
  candidacy_.reset();
  registrar_.reset();
  producer_ids_.reset();
}

void Membership::on_registered(std::string cluster_id, BrokerEpoch epoch) {
  runtime_.log(LogLevel::info, "registered as broker {}, epoch {}", settings_.broker_id, epoch);
  runtime_.observe(event::BrokerRegistered{settings_.broker_id, epoch, intact_since_.valid()});
  cluster_id_ = std::move(cluster_id);
  epoch_ = epoch;
  if (!intact_since_.valid()) intact_since_ = epoch;
  candidacy_.emplace(runtime_, *zookeeper_, settings_);
  on_registered_(epoch);
}

}  // namespace faultline::broker
