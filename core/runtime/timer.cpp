#include "core/runtime/timer.hpp"

#include <algorithm>

namespace faultline {

void Timer::start_at(Instant deadline) {
  deadline_ = deadline;
  if (wake_.pending() && wakes_at_ <= deadline) return;
  wakes_at_ = deadline;
  wake_ = clock_.after(std::max(deadline - clock_.now(), Duration::zero()), [this] { wake(); });
}

void Timer::expire_by(Instant deadline) {
  if (!deadline_ || deadline < *deadline_) start_at(deadline);
}

void Timer::wake() {
  if (!deadline_) return;
  if (clock_.now() < *deadline_) return start_at(*deadline_);
  deadline_.reset();
  const auto on_expiry = on_expiry_;  // a copy, since the call may destroy this timer
  on_expiry();
}

}  // namespace faultline
