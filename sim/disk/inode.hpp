#pragma once

#include <vector>

#include "core/runtime/random.hpp"
#include "sim/disk/extents.hpp"

namespace faultline::sim {

/// A file: what the page cache shows, and how the platter differs from that.
class Inode {
 public:
  enum class FlushOutcome {
    written,
    dropped,    ///< the pages count as clean, but hold zeros
    postponed,  ///< the pages stay dirty
  };

  const Extents& content() const { return content_; }
  std::uint64_t size() const { return content_.size(); }
  bool dirty() const { return durable_ < size() || !cut_off_.empty(); }

  void append(const Payload& data) { content_.append(data); }
  /// A larger size adds zeros.
  void truncate(std::uint64_t size);

  /// Bytes that are neither on the platter nor on their way there.
  std::uint64_t unflushed_bytes() const;
  /// Flushes cover the file as it is when they begin, and end in the order they began.
  void begin_flush() { flushing_to_.push_back(size()); }
  void end_flush(FlushOutcome outcome);

  /// Becomes one of the things that the platter might hold.
  void lose_power(Random& random);

  /// Whether it has a name, and so takes up space.
  bool linked = true;
  /// PageCache's record of each block.
  std::vector<std::uint64_t> cached_until;

 private:
  std::uint64_t draw_surviving_size(Random& random) const;

  Extents content_;
  /// Up to here the platter is the same as `content_`.
  std::uint64_t durable_ = 0;
  /// What follows that on the platter, if a truncation has not got there yet.
  Payload cut_off_;
  std::vector<std::uint64_t> flushing_to_;
};

}  // namespace faultline::sim
