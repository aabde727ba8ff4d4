#pragma once

#include <string>

#include "core/runtime/disk.hpp"
#include "sim/disk/device.hpp"
#include "sim/disk/directory.hpp"
#include "sim/disk/page_cache.hpp"
#include "sim/fault.hpp"
#include "sim/scheduler/loop.hpp"

namespace faultline::sim {

/// A machine's file system, with its page cache and its drive. A call that takes a loop may block
/// that loop, or answers on it.
class Volume {
 public:
  using Done = Callback<std::error_code>;
  using FileRef = std::shared_ptr<Inode>;

  Volume(Scheduler& scheduler, const DiskProfile& profile, DriveQueues* shared, Random random);

  Node find(std::string_view path) const { return root_.find(path); }
  Result<std::vector<std::string>> list(std::string_view directory) const;
  Result<FileRef> open(const std::string& path, OpenMode mode);
  std::error_code make_directory(const std::string& path);
  std::error_code rename(const std::string& from, const std::string& to);
  void remove(Loop& loop, const std::string& path, Done done);
  void sync_directory(Loop& loop, const std::string& path, Done done);

  std::error_code append(Loop& loop, Inode& file, Payload data);
  std::error_code truncate(Inode& file, std::uint64_t size);
  bool cached(const Inode& file, std::uint64_t position, std::size_t size) const {
    return cache_.missing_bytes(file, position, size) == 0;
  }
  Result<Payload> read(Loop& loop, Inode& file, std::uint64_t position, std::size_t size);
  void prefetch(Loop& loop, const FileRef& file, std::uint64_t position, std::size_t size,
                Done done);
  void sync(Loop& loop, const FileRef& file, Done done);

  Duration drive_busy() const { return device_.busy_by(scheduler_.now()); }
  std::uint64_t bytes_appended() const { return bytes_appended_; }

  void lose_power();
  void wipe();
  /// See Machine::corrupt.
  void corrupt(Inode& file, std::uint64_t position, std::uint8_t mask);
  Fault slow_down(Duration latency);
  Fault fill();
  Fault break_down();

 private:
  std::error_code device_error() const;
  std::uint64_t free_bytes() const;
  std::error_code create(const std::string& path, const Node& node);
  void unlink(Directory& parent, const std::string& name);
  void release_space(Inode& file);

  /// At `time` the device is done: `finish` runs, and its result goes to `done` on `loop`.
  template <class Finish>
  void complete_at(Time time, Loop& loop, Done done, Finish finish);
  void flush(Time at, const FileRef& file, Inode::FlushOutcome on_error, Done done);
  void write_back_later();
  void write_back();

  Scheduler& scheduler_;
  DiskProfile profile_;
  Random random_;
  Node root_;
  Device device_;
  PageCache cache_;
  std::uint64_t used_bytes_ = 0;
  std::uint64_t bytes_appended_ = 0;
  /// Dirty bytes that wait for a flush, and those that the device is writing.
  std::uint64_t unflushed_bytes_ = 0;
  std::uint64_t flushing_bytes_ = 0;
  int full_faults_ = 0;
  int error_faults_ = 0;
  Wakeup write_back_;
  TimerQueue completions_;
};

}  // namespace faultline::sim
