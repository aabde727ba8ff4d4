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
        if (made || made.error() == zookeeper::Error::node_exists) return check_owner(!made);
        retry_.later();
      });
}

void Registrar::check_owner(bool collided) {
  step_ = zookeeper_.exists(path_, zookeeper::Watch::yes, [this, collided](const auto& stat) {
    if (!stat) return retry_.later();
    // What was there may be an earlier attempt of ours whose reply was lost (KAFKA-1387).
    if (collided && runtime_.has(Defect::own_ephemeral_conflict)) return;
    if (stat->ephemeral_owner == zookeeper_.session()) {
      if (collided) runtime_.probe("controller.registration-meets-itself");
      return on_registered_(BrokerEpoch(stat->czxid.value));
    }
    runtime_.probe("controller.registration-waits-for-old-session");
    runtime_.log(LogLevel::warning,
                 "broker {} is still registered under another ZooKeeper session; waiting for it to "
                 "expire, which it will not if a second broker has this id",
                 registration_.broker.id);
  });
}

}  // namespace faultline::controller
