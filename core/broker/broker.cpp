#include "core/broker/broker.hpp"

#include "core/broker/handover.hpp"
#include "core/broker/server.hpp"

namespace faultline::broker {

Broker::Broker(Runtime& runtime, BrokerSettings settings)
    : runtime_(runtime), settings_(std::move(settings)) {
  auto store = log::LogStore::open(runtime_, settings_, [this](auto error) { halt(error); });
  if (!store) {
    halt(store.error());
    return;
  }
  store_ = std::move(*store);
  scope_.keep(store_->start([this] { join_cluster(); }));
}

Broker::~Broker() = default;

void Broker::join_cluster() {
  membership_ = std::make_unique<Membership>(
      runtime_, settings_, store_->clean_shutdown_epoch(),
      [this](BrokerEpoch epoch) { node_->replicas.set_broker_epoch(epoch); });
  node_ = std::make_unique<Node>(runtime_, settings_, *store_, *membership_);
  server_ = std::make_unique<Server>(*node_);
  for (const auto& [endpoint, audience] :
       {std::pair(settings_.listener, Audience::clients),
        std::pair(settings_.inter_broker_listener, Audience::brokers)}) {
    if (const auto error = server_->listen(endpoint, audience)) {
      return runtime_.exit(ExitStatus::failed,
                           fmt::format("cannot listen on {}: {}", endpoint, error.message()));
    }
  }
  if (stopping_) hand_over();
}

void Broker::stop() {
  if (!std::exchange(stopping_, true) && node_) hand_over();
}

void Broker::hand_over() {
  runtime_.log(LogLevel::info, "stopping");
  if (!settings_.controlled_shutdown_enable || !node_->cluster().known()) return shut_down();
  handover_ = std::make_unique<Handover>(*node_, [this] { shut_down(); });
}

void Broker::shut_down() {
  handover_.reset();
  server_.reset();
  node_.reset();
  const auto steps_left = std::make_shared<int>(2);
  const auto step_done = [this, steps_left] {
    if (--*steps_left == 0) runtime_.exit(ExitStatus::clean, "stopped");
  };
  scope_.keep(store_->close(membership_->intact_since(), step_done));
  scope_.keep(membership_->leave(step_done));
}

void Broker::halt(std::error_code disk_error) {
  runtime_.exit(ExitStatus::failed, fmt::format("the log directory {} has failed: {}",
                                                settings_.log_dir, disk_error.message()));
}

}  // namespace faultline::broker
