#pragma once

#include <cstdlib>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "core/host/event_loop.hpp"
#include "core/host/paths.hpp"
#include "core/runtime/events.hpp"

namespace faultline {

/// A runtime and the means to drive it, for tests that do not mind which kind it is.
class World {
 public:
  virtual ~World() = default;

  virtual Runtime& runtime() = 0;
  /// Where the test may keep files. It is there, and empty.
  virtual std::string directory() const = 0;
  /// What Runtime::exit was called with, once the process has ended.
  virtual std::optional<host::Exit> exit() const = 0;

  bool run_until(const std::function<bool()>& done, Duration limit = 30s) {
    return run(done, limit);
  }
  void run_for(Duration duration) {
    run([] { return false; }, duration);
  }

  /// Starts an operation, runs until it calls back, and returns what it passed.
  template <class T>
  T await(const std::function<Handle(Callback<T>)>& start) {
    std::optional<T> outcome;
    const Handle pending = start([&](T value) { outcome.emplace(std::move(value)); });
    if (!run_until([&] { return outcome.has_value(); })) {
      throw std::runtime_error("the operation never called back");
    }
    return std::move(*outcome);
  }

  /// Hears what the process reports, if set.
  std::function<void(const Event&)> on_event;

 private:
  virtual bool run(const std::function<bool()>& done, Duration limit) = 0;
};

/// Removed, with all that is in it, when dropped.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(const std::string& parent = "/tmp")
      : path_(parent + "/faultline-test-XXXXXX") {
    if (::mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() { static_cast<void>(host::remove_tree(path_)); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// The host's runtime, on the test's own thread.
class RealWorld final : public World, private Observer {
 public:
  explicit RealWorld(const std::string& parent_directory = "/tmp")
      : directory_(parent_directory), loop_({.log_level = std::nullopt, .observer = this}) {}

  host::EventLoop& loop() { return loop_; }
  Runtime& runtime() override { return loop_.runtime(); }
  std::string directory() const override { return directory_.path(); }
  std::optional<host::Exit> exit() const override { return loop_.exit(); }

 private:
  bool run(const std::function<bool()>& done, Duration limit) override {
    return loop_.run_until(done, limit);
  }
  void observe(const Event& event) override {
    if (on_event) on_event(event);
  }

  TemporaryDirectory directory_;
  host::EventLoop loop_;
};

}  // namespace faultline
