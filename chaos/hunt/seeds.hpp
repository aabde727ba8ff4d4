#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/runtime/result.hpp"

namespace faultline::chaos {

/// Every `step`th seed from `first` to `last`, both of which are among them.
struct SeedSpan {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::uint64_t step = 1;

  /// One short for the span of all seeds, whose size does not fit.
  std::uint64_t size() const;
  std::uint64_t at(std::uint64_t index) const { return first + index * step; }

  bool operator==(const SeedSpan&) const = default;
};

/// The `number`th of `count`, from 1. Shards take turns, so that an open range can be shared too.
struct Shard {
  std::uint64_t number = 1;
  std::uint64_t count = 1;
};

/// Those of the seeds from `first` to `last` that fall to `shard`, if any do.
std::optional<SeedSpan> share_of(Shard shard, std::uint64_t first, std::uint64_t last);

/// Seeds in rising order, in little space as long as they are evenly spaced.
class SeedSet {
 public:
  SeedSet() = default;
  /// `spans` are in rising order, and apart.
  explicit SeedSet(std::vector<SeedSpan> spans) : spans_(std::move(spans)) {}

  /// `seed` is above all that were added before it.
  void add(std::uint64_t seed);

  const std::vector<SeedSpan>& spans() const { return spans_; }
  std::uint64_t size() const { return count_up_to(UINT64_MAX); }
  std::uint64_t count_up_to(std::uint64_t seed) const;

  bool operator==(const SeedSet&) const = default;

 private:
  std::vector<SeedSpan> spans_;
};

/// A seed that is in two sets, with their positions.
struct Overlap {
  std::uint64_t seed;
  std::size_t one;
  std::size_t other;
};

/// The same as adding all their seeds to one set.
Result<SeedSet, Overlap> join(std::span<const SeedSet> sets);

}  // namespace faultline::chaos
