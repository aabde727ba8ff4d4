#include "scenarios/checks/histogram.hpp"

#include <algorithm>
#include <bit>
#include <functional>

namespace faultline::scenario {
namespace {

/// A bucket holds the values that agree in this many leading bits.
constexpr int significant_bits = 8;
constexpr std::uint64_t buckets_per_doubling = 1U << (significant_bits - 1);

std::size_t bucket_of(std::uint64_t value) {
  const int dropped = std::max(0, static_cast<int>(std::bit_width(value)) - significant_bits);
  return dropped * buckets_per_doubling + (value >> dropped);
}

std::uint64_t top_of_bucket(std::size_t bucket) {
  const std::uint64_t dropped = std::max<std::uint64_t>(bucket / buckets_per_doubling, 1) - 1;
  return ((bucket - dropped * buckets_per_doubling + 1) << dropped) - 1;
}

}  // namespace

void Histogram::add(Duration value) {
  const std::size_t bucket = bucket_of(std::max(value, Duration::zero()).count());
  if (bucket >= buckets_.size()) buckets_.resize(bucket + 1);
  ++buckets_[bucket];
  ++count_;
  max_ = std::max(max_, value);
}

void Histogram::add(const Histogram& other) {
  if (other.buckets_.size() > buckets_.size()) buckets_.resize(other.buckets_.size());
  std::ranges::transform(other.buckets_, buckets_, buckets_.begin(), std::plus());
  count_ += other.count_;
  max_ = std::max(max_, other.max_);
}

Duration Histogram::percentile(std::uint64_t percent) const {
  const std::uint64_t rank = (count_ * percent + 99) / 100;
  std::uint64_t seen = 0;
  for (std::size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    seen += buckets_[bucket];
    if (seen >= rank) return std::min(max_, Duration(top_of_bucket(bucket)));
  }
  return Duration::zero();
}

}  // namespace faultline::scenario
