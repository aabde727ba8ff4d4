#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/runtime/time.hpp"

namespace faultline::replication {

/// Keeps one direction of a broker's catch-up traffic to a rate. Bytes go first and are paid for
/// afterwards, so a batch of any size gets through.
class Throttle {
 public:
  /// In bytes a second. A new rate starts without debt.
  void set_rate(std::int64_t rate) {
    if (rate != rate_) opens_at_ = rate == 0 ? Instant::max() : Instant::min();
    rate_ = rate;
  }

  bool limits() const { return rate_ != INT64_MAX; }
  Instant opens_at() const { return opens_at_; }
  /// How much to let through at a time.
  std::size_t portion() const { return static_cast<std::size_t>(rate_ / (1s / slice)) + 1; }

  void spend(std::size_t bytes, Instant now) {
    if (rate_ == 0) return;
    // What went unused for up to a slice still counts, or each round trip would lower the rate.
    opens_at_ = std::max(opens_at_, now - slice) + Duration(1s) * std::int64_t(bytes) / rate_;
  }

 private:
  static constexpr Duration slice = 100ms;

  std::int64_t rate_ = INT64_MAX;
  Instant opens_at_ = Instant::min();
};

}  // namespace faultline::replication
