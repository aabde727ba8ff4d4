#pragma once

#include "core/broker/node.hpp"

namespace faultline::broker {

/// Controlled shutdown: asks the controller to move this broker's leaderships and take it out of
/// the ISRs, so that nobody waits for a time-out. Gives up after controlled.shutdown.max.retries.
class Handover {
 public:
  Handover(Node& node, Callback<> done);

 private:
  void ask();

  Node& node_;
  Callback<> done_;
  std::int32_t attempts_left_;
  Handle step_;
};

}  // namespace faultline::broker
