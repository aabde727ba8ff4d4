#include "tools/api/life.hpp"

namespace faultline {

const std::string& Context::name() const { return life_.name(); }

int Context::instance() const { return life_.setting().launch.instance; }

std::chrono::steady_clock::time_point Context::now() const { return life_.runtime().clock().now(); }

WallTime Context::wall_time() const { return life_.runtime().clock().wall_time(); }

TimerId Context::after(Duration delay, std::function<void()> action) {
  return life_.set_timer(delay, false, std::move(action));
}

TimerId Context::every(Duration period, std::function<void()> action) {
  if (period <= Duration::zero()) throw std::invalid_argument("every() needs a period above zero");
  return life_.set_timer(period, true, std::move(action));
}

void Context::cancel(TimerId timer) { life_.cancel(timer); }

std::uint64_t Context::random(std::uint64_t bound) {
  if (bound == 0) throw std::invalid_argument("random() needs a bound above zero");
  return life_.runtime().random().below(bound);
}

void Context::note(std::string what, std::string detail) {
  life_.note(std::move(what), std::move(detail));
}

void Context::log(std::string_view line) { life_.runtime().log(LogLevel::info, "{}", line); }

void Context::exit() { life_.exit(ExitStatus::clean, "exited"); }

void Context::halt(std::string_view reason) { life_.exit(ExitStatus::failed, reason); }

}  // namespace faultline
