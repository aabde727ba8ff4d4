#include "core/controller/registrar.hpp"

#include "core/controller/znodes.hpp"

namespace faultline::controller {

Registrar::Registrar(Runtime& runtime, zookeeper::Client& zookeeper, Registration registration,
                     Callback<BrokerEpoch> on_registered)
    : runtime_(runtime),
      zookeeper_(zookeeper),
      registration_(std::move(registration)),
      path_(znode::broker(registration_.broker.id)),
      on_registered_(std::move(on_registered)),
      retry_(runtime, {10ms, 1s}, [this] { create_znode(); }) {
  create_znode();
}

void Registrar::on_watch_event(const zookeeper::WatchEvent& event) {
  if (event.path == path_ && on_registered_.pending() && !step_.pending()) create_znode();
}

void Registrar::create_znode() {
  const std::string data = znode::format_registration(registration_, runtime_.clock().wall_time());
  step_ =
      zookeeper_.create(path_, data, zookeeper::CreateMode::ephemeral, [this](const auto& made) {
        // What exists may be an earlier attempt of ours whose reply was lost (KAFKA-1387).
        if (made || made.error() == zookeeper::Error::node_exists) return check_owner();
        retry_.later();
      });
}

void Registrar::check_owner() {
  step_ = zookeeper_.exists(path_, zookeeper::Watch::yes, [this](const auto& stat) {
    if (!stat) return retry_.later();
    if (stat->ephemeral_owner == zookeeper_.session()) {
      return on_registered_(BrokerEpoch(stat->czxid.value));
    }
    runtime_.log(LogLevel::warning,
                 "broker {} is still registered under another ZooKeeper session; waiting for it to "
                 "expire, which it will not if a second broker has this id",
                 registration_.broker.id);
  });
}

}  // namespace faultline::controller
