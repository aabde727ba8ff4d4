#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "faultline/clients.hpp"

// An application of your own, which runs in the simulator or against a real cluster.
//
// It lives on one event loop: its constructor and its callbacks run one at a time, and must not
// block. To repeat from a seed it takes time, chance and files from its Context alone.

namespace faultline {

namespace api {
class Life;
}

using Duration = std::chrono::nanoseconds;

/// A process's own directory, which outlasts it. A name has up to 250 bytes, and no "/".
///
/// A change survives the death of the process at once, but a power loss only once it is synced. A
/// call that answers at once throws std::system_error if the disk fails or is full.
class Storage {
 public:
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  /// Sorted.
  std::vector<std::string> list();
  /// None if there is no such file.
  std::optional<std::string> read(const std::string& name);
  /// Makes the file if it is missing. After an error, a first part of `data` may be in it.
  void append(const std::string& name, std::string_view data);
  /// `size` is at most the file's.
  void truncate(const std::string& name, std::uint64_t size);
  /// Atomic, and replaces a file at `to`.
  void rename(const std::string& from, const std::string& to);

  /// Makes a file's content as of this call durable, and its name.
  void sync(const std::string& name, Done done);
  /// After any crash the file holds its old content or the new, whole, and after `done` the new. It
  /// works through NAME.tmp, so one file takes one replacement at a time.
  void replace(const std::string& name, std::string_view content, Done done);
  /// The removal is durable by `done`. A missing file is no error.
  void remove(const std::string& name, Done done);

 private:
  friend class Context;
  explicit Storage(api::Life& life) : life_(life) {}

  api::Life& life_;
};

/// Something that a process said of itself. It is kept outside the process, so no crash loses it.
struct Note {
  /// Since time 0.
  Duration at{};
  /// The instance, such as "billing-1", and which of its lives, from 1.
  std::string process{};
  int life = 1;
  std::string what{};
  std::string detail{};

  bool operator==(const Note&) const = default;
};

enum class TimerId : std::uint64_t {};

/// All that one life of a process knows of the world. It outlives the Application. Timers and other
/// callbacks end with the life, so they may capture the Application's `this`.
class Context {
 public:
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  /// "billing-2" and 2, for the second instance of the process "billing".
  const std::string& name() const;
  int instance() const;

  /// Never falls. Readings from two processes do not compare.
  std::chrono::steady_clock::time_point now() const;
  /// It can jump either way.
  std::chrono::sys_time<std::chrono::milliseconds> wall_time() const;
  /// A run does not settle while one of these is set.
  TimerId after(Duration delay, std::function<void()> action);
  /// First after one period, which is above zero. It does not keep a run from settling.
  TimerId every(Duration period, std::function<void()> action);
  /// Does nothing to a timer that is over.
  void cancel(TimerId timer);

  /// In [0, bound), for a bound above zero. The standard distributions differ between compilers.
  std::uint64_t random(std::uint64_t bound);

  Storage& disk() { return disk_; }

  /// For checks to see, as in note("charged", order_id). It does not change the run.
  void note(std::string what, std::string detail = {});
  void log(std::string_view line);

  // These two end the life once the present callback has returned. No later callback runs.

  /// The simulator starts the process again only if a fault has stopped it, or does so later.
  void exit();
  /// Gives up. The simulator starts the process again after 5 s.
  void halt(std::string_view reason);

 private:
  friend class api::Life;
  friend class Consumer;
  friend class Producer;
  explicit Context(api::Life& life) : life_(life), disk_(life) {}

  api::Life& life_;
  Storage disk_;
};

/// Built at each start of its process, and destroyed at the end. Nothing but the disk carries over,
/// and nothing that the destructor does has an effect.
class Application {
 public:
  Application() = default;
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  virtual ~Application() = default;

  /// SIGTERM, or a `stop` fault. To stop cleanly, close the clients and then call exit().
  virtual void stop(Context& context) { context.exit(); }

  // Only the simulator calls these two.

  /// The scenario's duration is over: make no new work, so that the run can settle. A life that
  /// starts later hears this right away.
  virtual void wind_down() {}
  /// False keeps the run from settling. So do a send, a commit, a sync or an after() that is under
  /// way, and a consumer that is not polling or has more to read.
  virtual bool idle() const { return true; }
};

using ApplicationFactory = std::function<std::unique_ptr<Application>(Context&)>;

/// Builds an `App` from the Context and copies of `arguments`.
template <class App, class... Arguments>
ApplicationFactory factory_of(Arguments... arguments) {
  return [... kept = std::move(arguments)](Context& context) {
    return std::make_unique<App>(context, kept...);
  };
}

struct HostOptions {
  /// HOST:PORT, with commas between several.
  std::string bootstrap_servers{};
  /// What Context::disk() stands for. It is made if it is missing.
  std::string directory{};
  std::string name = "application";
  int instance = 1;
  /// Whether the clients' log, Context::log and notes go to standard error.
  bool log = true;
};

struct HostExit {
  /// Whether it ended by Context::exit, as opposed to Context::halt or an exception.
  bool clean = false;
  std::string reason{};
};

/// Runs one life on real sockets, files and time, on this thread. SIGTERM and SIGINT call
/// Application::stop, so a program makes one such call at a time. Throws std::invalid_argument for
/// bad options, and std::system_error if the directory cannot be made.
HostExit run_on_host(const ApplicationFactory& make, const HostOptions& options);

}  // namespace faultline
