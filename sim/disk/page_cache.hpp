#pragma once

#include "sim/disk/inode.hpp"

namespace faultline::sim {

/// Knows which blocks are in memory: those that fewer than `capacity` bytes have followed into it.
/// So eviction takes no work.
class PageCache {
 public:
  explicit PageCache(std::uint64_t capacity) : capacity_(capacity) {}

  /// How much the device would have to read.
  std::uint64_t missing_bytes(const Inode& file, std::uint64_t position, std::uint64_t size) const;
  void admit(Inode& file, std::uint64_t position, std::uint64_t size);
  void clear() { admitted_ += capacity_; }

 private:
  std::uint64_t capacity_;
  std::uint64_t admitted_ = 0;
};

}  // namespace faultline::sim
