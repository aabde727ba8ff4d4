#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/client/cluster_view.hpp"

namespace faultline::scenario {

/// Asks the leaders of some topics for their latest offsets at regular times, over connections of
/// its own. The checks judge the answers where they are given, so it keeps none.
class LagMonitor {
 public:
  LagMonitor(Runtime& runtime, const ClientSettings& settings,
             const std::vector<std::string>& topics, Duration interval);

 private:
  void ask();

  Duration interval_;
  Duration request_timeout_;
  client::ClusterView cluster_;
  /// By leader.
  std::map<BrokerId, Handle> requests_;
  Timer timer_;
};

}  // namespace faultline::scenario
