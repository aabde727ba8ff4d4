#pragma once

#include <string>
#include <vector>

#include "core/runtime/retry.hpp"
#include "core/zookeeper/client.hpp"

namespace faultline::controller {

/// Reads the cluster's id from ZooKeeper. Where there is no cluster it founds one if it may,
/// chroot included, and otherwise gives the empty id.
class ClusterFinder {
 public:
  enum class IfAbsent { found_one, report };

  ClusterFinder(Runtime& runtime, zookeeper::Client& zookeeper, IfAbsent if_absent,
                Callback<std::string> done);

 private:
  void look();
  void found_cluster();

  Runtime& runtime_;
  zookeeper::Client& zookeeper_;
  IfAbsent if_absent_;
  Callback<std::string> done_;
  std::vector<zookeeper::Op> missing_znodes_;
  Handle step_;
  Retry retry_;
};

}  // namespace faultline::controller
