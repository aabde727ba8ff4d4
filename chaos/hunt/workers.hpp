#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "core/runtime/result.hpp"
#include "core/runtime/time.hpp"

namespace faultline::chaos {

/// Why a task gave no answer.
struct WorkerFailure {
  enum class Kind : std::uint8_t { error, crash, out_of_memory, hang };

  /// "its process was ended by signal 11 (Segmentation fault)".
  std::string reason;
  Kind kind = Kind::error;
};

using WorkerOutcome = Result<std::string, WorkerFailure>;

struct WorkerLimits {
  /// With none, tasks run in this process, and the other limits do not apply.
  unsigned jobs = 1;
  /// What one task may allocate, and compute. A busy machine does not make a task look hung.
  std::uint64_t memory_bytes = 0;
  Duration cpu = forever;
  /// Whether a worker ends by running the program's exit handlers and static destructors. Those of
  /// a program that links the library may remove its files, or wait for threads that were not
  /// forked.
  bool full_exit = true;
};

enum class Pace : std::uint8_t {
  go_on,
  wind_down,  ///< start no further task
  stop,       ///< deliver those that have finished, and kill the others
};

/// Runs `task(0)` to `task(count - 1)`, each in a forked process of its own and `jobs` at a time,
/// so that one that crashes or throws takes no other with it. `deliver` gets their outcomes here,
/// in order of index, until it returns false. `pace`, if given, is asked several times a second.
void run_in_workers(std::size_t count, WorkerLimits limits,
                    const std::function<std::string(std::size_t)>& task,
                    const std::function<bool(std::size_t, const WorkerOutcome&)>& deliver,
                    const std::function<Pace()>& pace = nullptr);

WorkerOutcome run_in_worker(WorkerLimits limits, const std::function<std::string()>& task);

/// How many cores this process may use.
unsigned available_cores();

}  // namespace faultline::chaos
