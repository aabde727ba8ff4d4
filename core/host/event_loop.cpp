#include "core/host/event_loop.hpp"

#include <sys/resource.h>

#include <csignal>

#include "core/host/host_runtime.hpp"

namespace faultline::host {
namespace {

/// A broker keeps a file open for each segment, and the usual soft limit is 1,024.
void raise_open_file_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) < 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

EventLoop::EventLoop(LoopOptions options)
    : runtime_(std::make_unique<HostRuntime>(std::move(options))) {
  raise_open_file_limit();
  // A file that reaches the size limit is then a failed append, as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

EventLoop::~EventLoop() = default;

Runtime& EventLoop::runtime() { return *runtime_; }

Exit EventLoop::run() { return runtime_->run(); }

Exit EventLoop::serve(Service& service) {
  on_stop_signal([&service] { service.stop(); });
  return run();
}

bool EventLoop::run_until(const std::function<bool()>& done, Duration limit) {
  return runtime_->run_until(done, limit);
}

const std::optional<Exit>& EventLoop::exit() const { return runtime_->outcome(); }

void EventLoop::on_stop_signal(Callback<> stop) {
  runtime_->reactor().when_told_to_stop([this, begin_stop = std::move(stop)]() mutable {
    // Not a second SIGTERM: `timeout` sends two, to the process and to its group.
    runtime_->reactor().when_interrupted(
        [this] { runtime_->exit(ExitStatus::failed, "a second signal cut the clean stop short"); });
    begin_stop();
  });
}

void EventLoop::post(Callback<> task) { runtime_->reactor().post(std::move(task)); }

Result<std::unique_ptr<Connection>> EventLoop::standard_input() {
  return runtime_->network().standard_input();
}

}  // namespace faultline::host
