#pragma once

#include <deque>

#include "core/runtime/ids.hpp"
#include "core/zookeeper/client.hpp"

namespace faultline::controller {

/// Hands out producer ids from blocks that it claims in ZooKeeper, so no id is ever given twice.
class ProducerIds {
 public:
  ProducerIds(Runtime& runtime, zookeeper::Client& zookeeper, BrokerId broker)
      : runtime_(runtime), zookeeper_(zookeeper), broker_(broker) {}

  /// Gives none if ZooKeeper could not be asked.
  Handle allocate(Callback<ProducerId> done);

 private:
  void serve();
  void claim_block();
  void give_up();

  Runtime& runtime_;
  zookeeper::Client& zookeeper_;
  BrokerId broker_;
  ProducerId next_;
  ProducerId block_end_;
  std::deque<Callback<ProducerId>> waiting_;
  Handle step_;
};

}  // namespace faultline::controller
