#pragma once

#include <string>

#include "core/controller/view.hpp"
#include "core/runtime/retry.hpp"
#include "core/zookeeper/client.hpp"

namespace faultline::controller {

/// Enters a broker under /brokers/ids within one ZooKeeper session. A registration left by an
/// earlier session is waited out.
class Registrar {
 public:
  Registrar(Runtime& runtime, zookeeper::Client& zookeeper, Registration registration,
            Callback<BrokerEpoch> on_registered);

  void on_watch_event(const zookeeper::WatchEvent& event);

 private:
  void create_znode();
  void check_owner(bool collided);

  Runtime& runtime_;
  zookeeper::Client& zookeeper_;
  Registration registration_;
  std::string path_;
  Callback<BrokerEpoch> on_registered_;
  Handle step_;
  Retry retry_;
};

}  // namespace faultline::controller
