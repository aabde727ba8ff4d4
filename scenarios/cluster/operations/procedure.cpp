#include "scenarios/cluster/operations/procedure.hpp"

namespace faultline::scenario {
namespace {

constexpr Duration pause_between_attempts = 250ms;

}  // namespace

Procedure::Procedure(Desk& desk, const Operation& operation, std::function<void()> on_progress)
    : desk_(desk), operation_(operation), on_progress_(std::move(on_progress)) {
  desk_.runtime.log(LogLevel::info, "{} begins", to_string(operation));
  desk_.judge.operation_began(operation);
  plan();
  attempt_next();
}

void Procedure::act(std::function<void()> action) {
  add([this, action = std::move(action)] {
    action();
    conclude(true);
  });
}

void Procedure::await(std::function<bool()> condition) {
  add([this, condition = std::move(condition)] { conclude(condition()); });
}

void Procedure::wait(Duration time) {
  add([this, time] { call_ = desk_.runtime.clock().after(time, [this] { conclude(true); }); });
}

void Procedure::go_to_background() {
  act([this] {
    in_background_ = true;
    on_progress_();
  });
}

void Procedure::attempt_next() {
  if (!steps_.empty()) return steps_.front()();
  desk_.runtime.log(LogLevel::info, "{} ends", to_string(operation_));
  desk_.judge.operation_ended(operation_);
  on_progress_();
}

void Procedure::conclude(bool succeeded) {
  // Not at once, since the step may still be running.
  call_ = desk_.runtime.clock().after(succeeded ? Duration::zero() : pause_between_attempts,
                                      [this, succeeded] {
                                        if (succeeded) steps_.pop_front();
                                        attempt_next();
                                      });
}

}  // namespace faultline::scenario
