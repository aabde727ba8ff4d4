#pragma once

#include <functional>

#include "sim/disk/volume.hpp"

namespace faultline::sim {

/// A volume as one loop uses it. Each call costs that loop a system call, and has no effect once
/// the loop is fenced.
class ProcessDisk final : public Disk {
 public:
  /// `before_change` precedes each call that changes or syncs something, and may throw Killed.
  /// `on_sync`, which may be empty, hears of each sync as it begins.
  ProcessDisk(Volume& volume, Loop& loop, std::function<void()> before_change,
              std::function<void()> on_sync)
      : volume_(volume),
        loop_(loop),
        before_change_(std::move(before_change)),
        on_sync_(std::move(on_sync)) {}

  Result<std::unique_ptr<File>> open(const std::string& path, OpenMode mode) override;
  bool exists(const std::string& path) override;
  Result<std::vector<std::string>> list(const std::string& directory) override;
  std::error_code make_directory(const std::string& path) override;
  std::error_code rename(const std::string& from, const std::string& to) override;
  Handle remove(const std::string& path, Callback<std::error_code> done) override;
  Handle sync_directory(const std::string& path, Callback<std::error_code> done) override;

 private:
  class OpenFile;

  /// These give an error if the process is dead.
  std::error_code begin_call(std::size_t bytes = 0);
  std::error_code begin_change(std::size_t bytes = 0);
  std::error_code begin_sync();

  Volume& volume_;
  Loop& loop_;
  std::function<void()> before_change_;
  std::function<void()> on_sync_;
};

}  // namespace faultline::sim
