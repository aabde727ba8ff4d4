#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/fault.hpp"
#include "sim/process.hpp"
#include "sim/profiles.hpp"
#include "sim/usage.hpp"

namespace faultline::sim {

class Volume;

/// A host. Its processes share its cores, network card, disk and clocks.
class Machine {
 public:
  explicit Machine(std::unique_ptr<Hardware> hardware);
  ~Machine();

  /// Also its host name.
  const std::string& name() const;
  Usage usage() const;

  /// Whether a connection to `port` would be refused, as opposed to accepted or met with silence.
  bool refuses(std::uint16_t port) const;

  /// The process does not run until it is started.
  Process& add_process(std::string name, ProcessOptions options = {});

  /// Kills every process without a word to its peers, and keeps a random part of what was not
  /// synced. The machine answers nothing until one of its processes is started.
  void lose_power();
  /// Loses power, and comes back with an empty disk.
  void wipe();
  /// Moves the wall clock, either way. The monotonic clock is not affected.
  void jump_clock(Duration by);

  /// Every operation that reaches the device takes `latency` longer.
  Fault slow_disk(Duration latency);
  /// Appends and creations fail with no_space_on_device.
  Fault fill_disk();
  /// Changes, syncs and cold reads fail with io_error.
  Fault break_disk();
  /// Bit rot. All that is dirty gets written back, the file's pages leave the cache, and the bits
  /// of `mask` flip in one byte on the platter. A process that shares that byte fails an assertion.
  void corrupt(const std::string& path, std::uint64_t position, std::uint8_t mask);
  /// How far into a file corrupt() reaches: not to what was written in the last 3 or 4 seconds.
  std::uint64_t corruptible_bytes(const std::string& path) const;

  /// Makes a perturbation point strike with `probability`. One that delays adds up to `longest`.
  Fault perturb(const std::string& point, double probability, Duration longest);

  /// A look at the files as a process would see them, which takes no time, meets no fault and
  /// leaves no trace. A missing directory is empty.
  std::vector<std::string> list_files(const std::string& directory) const;
  std::optional<Payload> read_file(const std::string& path) const;
  /// Of a file that is there, as if corrupt() had not touched it.
  Payload read_file_as_written(const std::string& path) const;

 private:
  void power_off(void (Volume::*damage)());
  std::vector<Life*> fence_processes();
  /// Ends every process unannounced, when the simulation is torn down.
  void dismantle();

  std::unique_ptr<Hardware> hardware_;
  std::vector<std::unique_ptr<Process>> processes_;

  friend class Simulation;
};

}  // namespace faultline::sim
