#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/controller/view.hpp"
#include "core/runtime/retry.hpp"
#include "core/zookeeper/client.hpp"

namespace faultline::controller {

/// Enters a broker under /brokers/ids within one ZooKeeper session, founding the cluster first if
/// there is none. A registration left by an earlier session is waited out.
class Registrar {
 public:
  using OnRegistered = Callback<std::string /*cluster id*/, BrokerEpoch>;

  Registrar(Runtime& runtime, zookeeper::Client& zookeeper, Registration registration,
            OnRegistered on_registered);

  void on_watch_event(const zookeeper::WatchEvent& event);

 private:
  void attempt();
  void found_cluster();
  void create_znode();
  void check_owner();

  Runtime& runtime_;
  zookeeper::Client& zookeeper_;
  Registration registration_;
  std::string path_;
  OnRegistered on_registered_;
  std::string cluster_id_;
  std::vector<zookeeper::Op> missing_znodes_;
  Handle step_;
  Retry retry_;
};

}  // namespace faultline::controller
