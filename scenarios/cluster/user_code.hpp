#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "core/runtime/ids.hpp"
#include "core/runtime/payload.hpp"
#include "scenarios/cluster/layout.hpp"

namespace faultline {
class Runtime;
}

namespace faultline::sim {
class Machine;
}

namespace faultline::scenario {

class Application;
struct Launch;
struct Stage;

/// The code behind a scenario's `processes` and `checks`, for one run.
class UserCode {
 public:
  virtual ~UserCode() = default;

  /// One life of an instance of a process. `machine` lasts until check() has returned.
  virtual std::unique_ptr<Application> start(const Stage& stage, const NodeSpec& node,
                                             const sim::Machine& machine, Runtime& runtime,
                                             Launch launch) = 0;
  /// Whether the processes' consumers have read all that there is.
  virtual bool drained(const Stage& stage) const = 0;
  /// As Judge::final_log.
  virtual void final_log(const TopicPartition& partition, Offset start, const Payload& batches) = 0;
  /// Follows the final logs. It tells the stage's judge of each check that fails.
  virtual void check(const Stage& stage) = 0;
};

/// Stands for an exception that came out of the user's code, and ends the run.
class UserCodeThrew : public std::runtime_error {
 public:
  UserCodeThrew(std::string place, const std::string& what)
      : std::runtime_error(what), where(std::move(place)) {}

  /// An instance of a process, or a check.
  std::string where;
};

}  // namespace faultline::scenario
