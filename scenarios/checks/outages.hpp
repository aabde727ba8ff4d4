#pragma once

#include <algorithm>
#include <vector>

#include "core/runtime/time.hpp"

namespace faultline::scenario {

struct Period {
  Duration from{};
  Duration to{};

  Duration length() const { return to - from; }
  /// How much of this period lies in `other`.
  Duration overlap(Period other) const {
    return std::max(std::min(to, other.to) - std::max(from, other.from), Duration::zero());
  }
};

/// Finds the longest time in which a partition had records waiting and acknowledged none. Which
/// partition a record waited for is known only when its wait ends, so this works backwards.
class Outages {
 public:
  /// A wait has just ended, in an acknowledgement or without one.
  void acknowledged(Period wait);
  void gave_up(Period wait);
  /// An acknowledgement that ends the silence, of a record whose own wait does not count.
  void mark_acknowledgement(Duration now);

  Period longest() const { return longest_; }

 private:
  /// A time between two acknowledgements, and the part of it in which records are known to have
  /// waited without a break.
  struct Silence {
    Period whole;
    Period waited;
  };

  void add_wait(Silence& silence, Period wait);
  /// Bounds memory. Only a wait that spans dozens of longer silences could miss what it drops.
  void forget_shorter_half();

  Period longest_;
  /// The silence that is going on.
  Silence current_;
  /// Earlier ones that could still hold a longer outage than the longest.
  std::vector<Silence> candidates_;
};

}  // namespace faultline::scenario
