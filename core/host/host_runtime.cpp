#include "core/host/host_runtime.hpp"

#include <unistd.h>

#include <atomic>
#include <thread>

#include "core/runtime/events.hpp"

namespace faultline::host {
namespace {

std::uint64_t seed_from_system() {
  std::uint64_t seed = 0;
  if (::getentropy(&seed, sizeof(seed)) < 0) throw std::system_error(last_error(), "getentropy");
  return seed;
}

class ThreadSideLoop final : public SideLoop {
 public:
  ThreadSideLoop(HostRuntime& main, const LoopOptions& options)
      : main_(main), side_(options), thread_([this] { run(); }) {}
  ~ThreadSideLoop() override { stop(); }

  Runtime& runtime() override { return side_; }

  void post_to_side(Callback<> task) override {
    if (!*stopped_) side_.reactor().post(std::move(task));
  }
  void post_to_main(Callback<> task) override {
    main_.reactor().post([stopped = stopped_, posted = std::move(task)]() mutable {
      if (!*stopped) posted();
    });
  }

  void stop() override {
    if (stopped_->exchange(true)) return;
    side_.reactor().post([] {});
    thread_.join();
  }

 private:
  void run() {
    side_.run_until([this] { return stopped_->load(); }, forever);
    if (!side_.outcome()) return;
    main_.reactor().post(
        [&main = main_, end = *side_.outcome()] { main.exit(end.status, end.reason); });
  }

  HostRuntime& main_;
  HostRuntime side_;
  /// Shared with the tasks on their way to the main loop, which may outlive this.
  std::shared_ptr<std::atomic<bool>> stopped_ = std::make_shared<std::atomic<bool>>(false);
  std::thread thread_;
};

}  // namespace

HostRuntime::HostRuntime(LoopOptions options)
    : options_(std::move(options)),
      logger_(options_.name),
      random_(seed_from_system()),
      network_(*this, reactor_, clock_),
      disk_(*this, reactor_) {}

void HostRuntime::observe(const Event& event) {
  if (options_.observer != nullptr) options_.observer->observe(event);
}

std::unique_ptr<SideLoop> HostRuntime::start_side_loop() {
  return std::make_unique<ThreadSideLoop>(*this, options_);
}

void HostRuntime::exit(ExitStatus status, std::string_view reason) {
  if (!outcome_) outcome_ = Exit{status, std::string(reason)};
}

Exit HostRuntime::run() {
  run_until([] { return false; }, forever);
  return outcome_.value_or(Exit());
}

bool HostRuntime::run_until(const std::function<bool()>& done, Duration limit) {
  const Instant give_up_at = clock_.now() + std::min(limit, forever);
  while (!done()) {
    while (!outcome_ && reactor_.ready().empty()) {
      if (clock_.now() >= give_up_at) return false;
      collect_ready(give_up_at);
    }
    if (outcome_) return false;
    run_next();
  }
  return true;
}

bool HostRuntime::logs(LogLevel level) const {
  return options_.log_level && level >= *options_.log_level;
}

/// Sockets and timers take turns, so that neither starves the other. Sockets go first: after a
/// stall, a heartbeat that has arrived is seen before the time-out that it would have prevented.
void HostRuntime::collect_ready(Instant give_up_at) {
  const Instant deadline = clock_.next_deadline(give_up_at);
  if (deadline > clock_.now()) {
    if (options_.on_sleep) options_.on_sleep(true);
    reactor_.wait_until(deadline);
    if (options_.on_sleep) options_.on_sleep(false);
    return;
  }
  reactor_.poll();
  clock_.take_due(reactor_.ready());
}

void HostRuntime::run_next() {
  Callback<> handler = std::move(reactor_.ready().front());
  reactor_.ready().pop_front();
  try {
    handler();
  } catch (const std::exception& failure) {
    outcome_ = Exit{ExitStatus::failed, failure.what(), true};
  }
}

}  // namespace faultline::host
