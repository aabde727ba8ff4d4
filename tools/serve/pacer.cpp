#include "tools/serve/pacer.hpp"

namespace faultline::serve {
namespace {

/// Events come microseconds apart, and a wake-up for each would cost more than they do.
constexpr Duration shortest_nap = 250us;
constexpr Duration longest_nap = 10ms;
/// The most that is simulated without a look at the sockets.
constexpr Duration longest_stride = 20ms;
/// Any more is not made up. To race through it would time out clients that had done nothing wrong.
constexpr Duration greatest_lag = 1s;

}  // namespace

Pacer::Pacer(Clock& clock, std::deque<Port>& ports, ServedRun& run) : clock_(clock), run_(run) {
  gateway_.emplace(ports, run, [this] { timer_.expire_by(clock_.now()); });
  take_turn();
}

void Pacer::take_turn() {
  if (run_.over()) return gateway_.reset();
  const Duration elapsed = clock_.now() - began_;
  slipped_ = std::max(slipped_, elapsed - run_.now() - greatest_lag);
  run_.advance_to(std::min(elapsed - slipped_, run_.now() + longest_stride));
  timer_.stop();
  gateway_->exchange();
  const Duration next =
      std::clamp(run_.next_due(), run_.now() + shortest_nap, run_.now() + longest_nap);
  timer_.expire_by(began_ + slipped_ + next);
}

}  // namespace faultline::serve
