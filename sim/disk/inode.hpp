#pragma once

#include <map>
#include <vector>

#include "core/runtime/random.hpp"
#include "sim/disk/extents.hpp"
#include "sim/scheduler/scheduler.hpp"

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

  void append(const Payload& data, Time now);
  /// A larger size adds zeros.
  void truncate(std::uint64_t size);

  /// Bytes that are neither on the platter nor on their way there.
  std::uint64_t unflushed_bytes() const;
  /// Flushes cover the file as it is when they begin, and end in the order they began.
  void begin_flush() { flushing_to_.push_back(size()); }
  void end_flush(FlushOutcome outcome);

  /// Is on the platter at once, whatever flushes are under way.
  void write_through();

  /// How much of it was written so long ago that its pages may have left the cache.
  std::uint64_t aged_bytes(Time now) const;
  /// Flips the bits of `mask` in one byte, on the platter and so for every later read.
  void rot(std::uint64_t position, std::uint8_t mask);
  bool rotten_within(std::uint64_t position, std::uint64_t size) const;
  /// The content, with all rot undone.
  Payload as_written() const;

  /// Becomes one of the things that the platter might hold.
  void lose_power(Random& random);

  /// Whether it has a name, and so takes up space.
  bool linked = true;
  /// PageCache's record of each block.
  std::vector<std::uint64_t> cached_until;

 private:
  /// The appends of one second.
  struct Spell {
    Time began;
    std::uint64_t position;
  };

  std::uint64_t draw_surviving_size(Random& random) const;

  Extents content_;
  /// Up to here the platter is the same as `content_`.
  std::uint64_t durable_ = 0;
  /// What follows that on the platter, if a truncation has not got there yet.
  Payload cut_off_;
  std::vector<std::uint64_t> flushing_to_;
  /// The last few, oldest first.
  std::vector<Spell> spells_;
  /// The flipped bits, by position. Those past the end stay until they are written over, since a
  /// power loss can undo a truncation.
  std::map<std::uint64_t, std::uint8_t> rot_;
};

}  // namespace faultline::sim
