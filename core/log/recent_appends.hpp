#pragma once

#include <array>

#include "core/runtime/ids.hpp"
#include "core/runtime/time.hpp"

namespace faultline::log {

/// Knows which of a log's records this process wrote in the last second or two. Their pages have
/// not been to the device and back, so a fetch may have them unchecked.
class RecentAppends {
 public:
  /// Call it before the log grows past `end`.
  void note(Offset end, Instant now) {
    if (spells_[0].first.valid() && now - spells_[0].began < longest / 2) return;
    spells_ = {Spell{end, now}, spells_[0]};
  }

  /// Whether all from `from` on is recent.
  bool cover(Offset from, Instant now) const {
    return spells_[0].covers(from, now) || spells_[1].covers(from, now);
  }

 private:
  static constexpr Duration longest = 2s;

  struct Spell {
    Offset first;
    Instant began;

    bool covers(Offset from, Instant now) const {
      return first.valid() && from >= first && now - began < longest;
    }
  };

  /// The newer one first.
  std::array<Spell, 2> spells_{};
};

}  // namespace faultline::log
