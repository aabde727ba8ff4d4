#pragma once

#include <string>

#include "core/runtime/assert.hpp"

namespace faultline::sim {

/// Ends a run: it is thrown from the call that was advancing the simulation, which can afterwards
/// be looked at but not run. what() is "<process>: <detail>".
class RunFailure : public AssertionFailure {
 public:
  enum class Kind {
    assertion,  ///< an assertion fired in a process
    livelock,   ///< callbacks kept setting each other off without ever waiting for anything
  };

  RunFailure(Kind what_kind, const std::string& where, const std::string& message)
      : AssertionFailure(where + ": " + message),
        kind(what_kind),
        process(where),
        detail(message) {}

  Kind kind;
  std::string process;
  std::string detail;
};

}  // namespace faultline::sim
