#pragma once

#include <memory>

#include "core/controller/controller.hpp"
#include "core/runtime/retry.hpp"

namespace faultline::controller {

/// A registered broker's standing bid for /controller, within one ZooKeeper session. It holds the
/// Controller while the bid has won.
class Candidacy {
 public:
  Candidacy(Runtime& runtime, zookeeper::Client& zookeeper, const BrokerSettings& settings);

  /// Null unless this broker is the controller and is ready for requests.
  Controller* controller();
  void on_watch_event(const zookeeper::WatchEvent& event);
  /// Ends any term. Call it before destruction, unless the process is dying.
  void step_down();

 private:
  void look();
  void read_epoch(bool seat_is_ours);
  void claim(bool seat_is_ours, Term previous);

  Runtime& runtime_;
  zookeeper::Client& zookeeper_;
  const BrokerSettings& settings_;
  std::unique_ptr<Controller> controller_;
  Handle step_;
  Retry retry_;
};

}  // namespace faultline::controller
