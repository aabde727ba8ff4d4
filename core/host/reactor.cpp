#include "core/host/reactor.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

#include <csignal>
#include <optional>

namespace faultline::host {

namespace asio = boost::asio;

struct Reactor::State {
  using Executor = asio::io_context::executor_type;
  using Steady = std::chrono::steady_clock;

  /// A completion handler that lines `callback` up.
  auto make_ready(Callback<> callback) {
    return [this, callback = std::move(callback)](const auto&...) mutable {
      if (callback.pending()) ready.push_back(std::move(callback));
    };
  }

  asio::io_context context{1};
  asio::executor_work_guard<Executor> keep_waiting{context.get_executor()};
  asio::basic_waitable_timer<Steady, asio::wait_traits<Steady>, Executor> alarm{context};
  std::optional<Instant> alarm_at;
  std::optional<asio::basic_signal_set<Executor>> signals;
  std::deque<Callback<>> ready;
};

class Reactor::AsioWatch final : public Watch {
 public:
  explicit AsioWatch(State& state) : state_(state), stream_(state.context) {}

  std::error_code adopt(Descriptor descriptor) {
    boost::system::error_code error;
    stream_.assign(descriptor.number(), error);
    if (error) return {error.value(), std::generic_category()};
    descriptor.release();
    return {};
  }

  int number() override { return stream_.native_handle(); }
  Handle when_readable(Callback<> ready) override {
    return when(Stream::wait_read, std::move(ready));
  }
  Handle when_writable(Callback<> ready) override {
    return when(Stream::wait_write, std::move(ready));
  }

 private:
  using Stream = asio::posix::basic_stream_descriptor<State::Executor>;

  Handle when(Stream::wait_type condition, Callback<> ready) {
    Handle handle = ready.handle();
    stream_.async_wait(condition, state_.make_ready(std::move(ready)));
    return handle;
  }

  State& state_;
  Stream stream_;
};

Reactor::Reactor() : state_(std::make_unique<State>()) {}

Reactor::~Reactor() = default;

Result<std::unique_ptr<Reactor::Watch>> Reactor::watch(Descriptor descriptor) {
  auto watch = std::make_unique<AsioWatch>(*state_);
  if (const auto error = watch->adopt(std::move(descriptor))) return error;
  return watch;
}

void Reactor::when_told_to_stop(Callback<> told) {
  if (!state_->signals) state_->signals.emplace(state_->context, SIGTERM, SIGINT);
  state_->signals->async_wait(state_->make_ready(std::move(told)));
}

void Reactor::when_interrupted(Callback<> told) {
  state_->signals->async_wait([this, told = std::move(told)](const auto&, int number) mutable {
    if (number == SIGTERM) return when_interrupted(std::move(told));
    if (number == SIGINT) state_->make_ready(std::move(told))();
  });
}

void Reactor::post(Callback<> task) {
  asio::post(state_->context, state_->make_ready(std::move(task)));
}

void Reactor::wait_until(Instant deadline) {
  // An alarm that rings early costs one turn of the loop, which is less than moving it each time.
  if (!state_->alarm_at || deadline < *state_->alarm_at) {
    state_->alarm_at = deadline;
    state_->alarm.expires_at(deadline);
    state_->alarm.async_wait([this](const boost::system::error_code& cancelled) {
      if (!cancelled) state_->alarm_at.reset();
    });
  }
  state_->context.run_one();
}

void Reactor::poll() { state_->context.poll(); }

std::deque<Callback<>>& Reactor::ready() { return state_->ready; }

}  // namespace faultline::host
