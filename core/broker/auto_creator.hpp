#pragma once

#include <map>
#include <string>

#include "core/replication/controller_link.hpp"
#include "core/settings/broker_settings.hpp"

namespace faultline::broker {

/// Asks the controller for topics that a client needs and nobody has made. The client is told to
/// try again, so the outcome is of no interest here.
class AutoCreator {
 public:
  AutoCreator(Runtime& runtime, const BrokerSettings& settings,
              replication::ControllerLink& controller)
      : runtime_(runtime), settings_(settings), controller_(controller) {}

  void request(const std::string& topic);

 private:
  Runtime& runtime_;
  const BrokerSettings& settings_;
  replication::ControllerLink& controller_;
  std::map<std::string, Handle> in_flight_;
};

}  // namespace faultline::broker
