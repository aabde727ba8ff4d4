#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "core/runtime/result.hpp"

namespace faultline::cli {

/// Why a task gave no answer: "its process was ended by signal 11 (Segmentation fault)".
struct WorkerFailure {
  std::string reason;
};

using WorkerOutcome = Result<std::string, WorkerFailure>;

struct WorkerLimits {
  unsigned jobs = 1;
  /// What one task may allocate.
  std::uint64_t memory_bytes = 0;
};

/// Runs `task(0)` to `task(count - 1)`, each in a forked process of its own and `jobs` at a time,
/// so that one that crashes or throws takes no other with it. `deliver` gets their outcomes here,
/// in order of index. With no `jobs` the tasks run in this process, with no limit on memory.
void run_in_workers(std::size_t count, WorkerLimits limits,
                    const std::function<std::string(std::size_t)>& task,
                    const std::function<void(std::size_t, const WorkerOutcome&)>& deliver);

/// How many cores this process may use.
unsigned available_cores();

}  // namespace faultline::cli
