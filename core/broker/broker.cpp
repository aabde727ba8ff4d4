#include "core/broker/broker.hpp"

#include "core/broker/handover.hpp"
#include "core/broker/server.hpp"
#include "core/log/identity.hpp"

namespace faultline::broker {

Broker::Broker(Runtime& runtime, BrokerSettings settings, Callback<> before_first_change)
    : runtime_(runtime), settings_(std::move(settings)) {
  const auto identity = log::read_identity(runtime_.disk(), settings_.log_dir, settings_.broker_id);
  if (!identity) {
    runtime_.exit(ExitStatus::failed, identity.error());
    return;
  }
  const bool is_new = !identity->has_value();
  auto take_directory = [this, is_new, notify = std::move(before_first_change)]() mutable {
    notify();
    is_new ? claim_directory() : recover_logs();
  };
  find_cluster(is_new ? "" : (*identity)->cluster_id, std::move(take_directory));
}

Broker::~Broker() = default;

void Broker::find_cluster(std::string cluster_id, Callback<> on_found) {
  membership_ = std::make_unique<Membership>(
      runtime_, settings_, std::move(cluster_id),
      Membership::Handlers{
          .on_cluster_found = std::move(on_found),
          .on_registered = [this](BrokerEpoch epoch) { node_->replicas.set_broker_epoch(epoch); }});
}

void Broker::claim_directory() {
  const log::Identity identity{settings_.broker_id, membership_->cluster_id()};
  scope_.keep(log::write_identity(runtime_, settings_.log_dir, identity,
                                  [this](auto error) { error ? halt(error) : recover_logs(); }));
}

void Broker::recover_logs() {
  auto store =
      log::LogStore::open(runtime_, settings_, [this](auto error) { on_storage_error(error); });
  if (!store) return halt(store.error());
  damaged_ = false;
  store_ = std::move(*store);
  scope_.keep(store_->start([this] { serve(); }));
}

void Broker::serve() {
  node_ = std::make_unique<Node>(runtime_, settings_, *store_, *membership_);
  server_ = std::make_unique<Server>(*node_);
  const auto listen = [this](Endpoint& local, Endpoint& advertised, Audience audience) {
    const auto port = server_->listen(local, audience);
    if (!port) {
      runtime_.exit(ExitStatus::failed,
                    fmt::format("cannot listen on {}: {}", local, port.error().message()));
      return false;
    }
    local.port = *port;
    if (advertised.port == 0) advertised.port = *port;
    return true;
  };
  if (listen(settings_.listener, settings_.advertised_listener, Audience::clients) &&
      listen(settings_.inter_broker_listener, settings_.advertised_inter_broker_listener,
             Audience::brokers)) {
    if (runtime_.has(Defect::last_replica_standing)) return membership_->enter(BrokerEpoch(0));
    membership_->enter(store_->clean_shutdown_epoch());
  }
}

bool Broker::ready() const {
  if (stopping_ || !node_) return false;
  const wire::BrokerInfo* listed = node_->cluster().broker(settings_.broker_id);
  if (listed == nullptr || listed->epoch != membership_->epoch()) return false;
  if (ready_as_ != listed->epoch && awaits_election(node_->cluster(), settings_)) return false;
  ready_as_ = listed->epoch;
  return true;
}

Status Broker::status() const {
  Status status = node_ ? survey(*node_, *store_) : Status();
  status.ready = ready();
  status.connections = server_ ? server_->connections() : 0;
  return status;
}

void Broker::stop() {
  if (std::exchange(stopping_, true)) return;
  runtime_.log(LogLevel::info, "stopping");
  if (damaged_) return halt(log::damaged_data());
  if (!store_) return runtime_.exit(ExitStatus::clean, "stopped");
  if (!settings_.controlled_shutdown_enable || !node_ || !node_->cluster().known()) {
    return shut_down();
  }
  handover_ = std::make_unique<Handover>(*node_, [this] { shut_down(); });
}

void Broker::shut_down() {
  const BrokerEpoch intact_since =
      node_ ? membership_->intact_since() : store_->clean_shutdown_epoch();
  scope_.cancel_all();
  handover_.reset();
  server_.reset();
  node_.reset();
  const auto steps_left = std::make_shared<int>(2);
  const auto step_done = [this, steps_left] {
    if (--*steps_left == 0) runtime_.exit(ExitStatus::clean, "stopped");
  };
  scope_.keep(store_->close(intact_since, step_done));
  scope_.keep(membership_->leave(step_done));
}

void Broker::on_storage_error(std::error_code error) {
  if (error != log::damaged_data() || stopping_) return halt(error);
  damaged_ = true;
  scope_.keep(runtime_.clock().soon([this] { start_over(); }));
}

// The directory has no clean-shutdown marker while the broker runs. So the next registration does
// not claim to be intact, whether this process gets to make it or another.
void Broker::start_over() {
  runtime_.log(LogLevel::warning, "leaving the cluster to recover the logs, as after a crash");
  scope_.cancel_all();
  server_.reset();
  node_.reset();
  store_.reset();
  const auto rejoin = [this] {
    find_cluster(membership_->cluster_id(), [this] { recover_logs(); });
  };
  // Not inside the old session's own callback.
  scope_.keep(membership_->leave([this, rejoin] { scope_.keep(runtime_.clock().soon(rejoin)); }));
}

void Broker::halt(std::error_code disk_error) {
  const std::string problem = disk_error == log::damaged_data()
                                  ? "a log is damaged; the next start cuts the damage away"
                                  : disk_error.message();
  runtime_.exit(ExitStatus::failed,
                fmt::format("the log directory {} has failed: {}", settings_.log_dir, problem));
}

}  // namespace faultline::broker
