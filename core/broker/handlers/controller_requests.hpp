#pragma once

#include "core/broker/handlers/handlers.hpp"

/// For the requests that only the controller serves.
namespace faultline::broker {

inline controller::Refusal not_the_controller() {
  return {ErrorCode::not_controller, "This broker is not the controller."};
}

/// Runs `finish` once ZooKeeper has all that the controller was asked for and this broker has heard
/// of it, so that its metadata shows it; or with the reason why that cannot be told.
void when_carried_out(Node& node, controller::Controller& controller, Caller& caller,
                      Duration timeout, const std::function<void(ErrorCode)>& finish);

}  // namespace faultline::broker
