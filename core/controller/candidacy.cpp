#include "core/controller/candidacy.hpp"

#include "core/controller/znodes.hpp"

namespace faultline::controller {

Candidacy::Candidacy(Runtime& runtime, zookeeper::Client& zookeeper, const BrokerSettings& settings)
    : runtime_(runtime),
      zookeeper_(zookeeper),
      settings_(settings),
      retry_(runtime, {10ms, 1s}, [this] { look(); }) {
  look();
}

Controller* Candidacy::controller() {
  return controller_ && controller_->ready() ? controller_.get() : nullptr;
}

void Candidacy::on_watch_event(const zookeeper::WatchEvent& event) {
  if (event.path == znode::controller) look();
  if (event.path == znode::brokers && controller_) controller_->on_brokers_changed();
}

void Candidacy::step_down() {
  if (const auto deposed = std::move(controller_)) deposed->resign();
}

void Candidacy::look() {
  // Every step ends in another look, so a watch that fires meanwhile is not missed.
  if (step_.pending()) return;
  step_ = zookeeper_.exists(znode::controller, zookeeper::Watch::yes, [this](const auto& seat) {
    if (!seat && seat.error() != zookeeper::Error::no_node) return retry_.later();
    const bool ours = seat && seat->ephemeral_owner == zookeeper_.session();
    if (!ours && controller_) runtime_.probe("controller.finds-its-seat-gone");
    if (ours && !controller_) runtime_.probe("controller.claims-its-own-seat");
    if (!ours) step_down();
    if (!seat || (ours && !controller_)) read_epoch(ours);
  });
}

void Candidacy::read_epoch(bool seat_is_ours) {
  step_ = zookeeper_.get_data(
      znode::controller_epoch, zookeeper::Watch::no, [this, seat_is_ours](const auto& node) {
        const auto epoch = node ? znode::parse_number(node->data) : std::nullopt;
        if (!epoch) return retry_.later();
        claim(seat_is_ours,
              {ControllerEpoch(static_cast<std::int32_t>(*epoch)), node->stat.version});
      });
}

void Candidacy::claim(bool seat_is_ours, Term previous) {
  using zookeeper::Op;
  const Term term{previous.epoch.next(), previous.znode_version + 1};
  const auto seat = znode::format_controller(settings_.broker_id, runtime_.clock().wall_time());
  // The seat is ours already after a term that failed, or a claim whose reply was lost.
  std::vector<Op> election{
      seat_is_ours ? Op::check(znode::controller, zookeeper::any_version)
                   : Op::create(znode::controller, seat, zookeeper::CreateMode::ephemeral),
      Op::set_data(znode::controller_epoch, std::to_string(term.epoch.value),
                   previous.znode_version)};
  step_ = zookeeper_.multi(std::move(election), [this, term](const auto& won) {
    if (!won) return retry_.later();
    controller_ = std::make_unique<Controller>(runtime_, zookeeper_, settings_, term, [this] {
      step_down();
      retry_.later();
    });
    look();
  });
}

}  // namespace faultline::controller
