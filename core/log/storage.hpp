#pragma once

#include <functional>

#include "core/runtime/runtime.hpp"
#include "core/runtime/scope.hpp"
#include "core/settings/broker_settings.hpp"

namespace faultline::log {

/// What the parts of one data directory share, above all its first disk error, which is final.
class Storage {
 public:
  Storage(Runtime& runtime, BrokerSettings settings)
      : runtime_(runtime), settings_(std::move(settings)) {}
  Storage(const Storage&) = delete;

  Runtime& runtime() const { return runtime_; }
  Disk& disk() const { return runtime_.disk(); }
  const BrokerSettings& settings() const { return settings_; }
  std::string path_of(std::string_view name) const;

  /// Takes a disk call's outcome. True if there has been no error, now or before.
  bool check(std::error_code outcome);
  template <class T>
  bool check(const Result<T>& outcome) {
    return check(outcome ? std::error_code() : outcome.error());
  }
  bool failed() const { return static_cast<bool>(error_); }
  std::error_code error() const { return error_; }
  void on_error(std::function<void(std::error_code)> handler) { on_error_ = std::move(handler); }

  /// Empty if the file is missing or cannot be read.
  Bytes read_if_present(const std::string& path);
  /// Removes a file or directory whose name nothing will use again, without anyone waiting.
  void remove_in_background(const std::string& path);

 private:
  Runtime& runtime_;
  BrokerSettings settings_;
  std::error_code error_;
  std::function<void(std::error_code)> on_error_;
  Scope removals_;
};

/// Disk operations that run side by side, and what follows them:
///
///     jobs.add(file.sync(jobs.completion()));
///     jobs.then([this] { publish(); });
class DiskJobs {
 public:
  explicit DiskJobs(Storage& storage) : storage_(storage) {}
  DiskJobs(const DiskJobs&) = delete;

  /// The callback for one more operation, which may pass it an error code or nothing.
  auto completion() {
    ++unfinished_;
    return [this](std::error_code outcome = {}) { finish_one(outcome); };
  }
  void add(Handle operation) { operations_.keep(std::move(operation)); }
  void sync_directory(const std::string& path);

  /// `next` runs when all are done, and never after a disk error. It may add more.
  void then(Callback<> next);
  void cancel();

 private:
  void finish_one(std::error_code outcome);

  Storage& storage_;
  int unfinished_ = 0;
  Scope operations_;
  Callback<> next_;
};

}  // namespace faultline::log
