#pragma once

#include <fmt/core.h>

#include <memory>
#include <string_view>

#include "core/runtime/clock.hpp"
#include "core/runtime/defect.hpp"
#include "core/runtime/disk.hpp"
#include "core/runtime/network.hpp"
#include "core/runtime/random.hpp"

namespace faultline {

struct Event;
class SideLoop;

/// Work that takes CPU time. The runtime itself accounts for sockets and files.
enum class Work {
  request,          ///< decoding, handling and answering one request, or its client's share
  partition,        ///< one partition's share of a request
  record,           ///< encoding, validating or decoding one record
  checksum_byte,    ///< one byte through CRC32C
  compress_byte,    ///< one byte into a compressor
  decompress_byte,  ///< one byte out of a decompressor
};

enum class LogLevel { debug, info, warning, error };

enum class ExitStatus { clean, failed };

/// All that core code knows of the world: one event loop of one process, simulated or real.
/// It outlives every object that was built on it.
class Runtime {
 public:
  virtual ~Runtime() = default;

  virtual Clock& clock() = 0;
  virtual Network& network() = 0;
  virtual Disk& disk() = 0;
  virtual Random& random() = 0;

  /// Tells the process's Observer. See core/runtime/events.hpp.
  virtual void observe(const Event& event) = 0;

  /// Declares work done. It delays a simulated loop, and costs nothing on a real one.
  virtual void charge(Work work, std::uint64_t units = 1) = 0;

  virtual std::unique_ptr<SideLoop> start_side_loop() = 0;

  /// Ends the process once the current handler returns. No later callback runs.
  virtual void exit(ExitStatus status, std::string_view reason) = 0;

  // The simulator's instruments, which a real node lacks. A name has to be a string literal in the
  // call itself, since the build collects them from the source.

  /// Marks a rare path, so that a hunt can say whether it got there.
  virtual void probe(std::string_view /*name*/) {}
  /// Whether to take a lawful but unusual branch here: a short read, say, or a retriable error. A
  /// point's name starts with the sort of node that runs it.
  virtual bool perturbed(std::string_view /*point*/) { return false; }
  /// How much longer the next step should wait.
  virtual Duration perturbing_delay(std::string_view /*point*/) { return {}; }
  /// The rule that this run breaks on purpose.
  virtual Defect defect() const { return Defect::none; }
  bool has(Defect wanted) const { return defect() == wanted; }

  template <class... Args>
  void log(LogLevel level, fmt::format_string<Args...> format, Args&&... args) {
    if (logs(level)) write_log(level, fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  virtual bool logs(LogLevel level) const = 0;
  virtual void write_log(LogLevel level, std::string_view line) = 0;
};

/// A second event loop in the same process, which runs on while the first is blocked. On a real
/// node it is a thread, so the two share nothing: a task owns its data, and no Handle crosses.
class SideLoop {
 public:
  virtual ~SideLoop() = default;

  /// For code that runs on the side loop.
  virtual Runtime& runtime() = 0;

  /// Tasks run in the order posted.
  virtual void post_to_side(Callback<> task) = 0;
  virtual void post_to_main(Callback<> task) = 0;

  /// Called on the main loop. Afterwards nothing runs on the side loop and no task is delivered
  /// either way, so what lived there can be destroyed. Destroy that before the SideLoop.
  virtual void stop() = 0;
};

/// What a process runs: built at its start, from what its disk holds, and destroyed at its end.
class Service {
 public:
  virtual ~Service() = default;
  /// Begins a clean stop, as on SIGTERM. The service calls Runtime::exit when it is done.
  virtual void stop() = 0;
};

}  // namespace faultline
