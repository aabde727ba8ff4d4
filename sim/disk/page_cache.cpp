#include "sim/disk/page_cache.hpp"

#include <algorithm>

namespace faultline::sim {
namespace {

/// Also how far a read goes ahead.
constexpr std::uint64_t cache_block_bytes = 64 * 1024;

/// Calls `visit(block, bytes)` for the part of a range, within the file, that lies in each block.
template <class Visit>
void for_each_block(const Inode& file, std::uint64_t position, std::uint64_t size, Visit visit) {
  if (position >= file.size()) return;
  const std::uint64_t end = position + std::min(size, file.size() - position);
  while (position < end) {
    const std::uint64_t block = position / cache_block_bytes;
    const std::uint64_t next = std::min(end, (block + 1) * cache_block_bytes);
    visit(block, next - position);
    position = next;
  }
}

}  // namespace

std::uint64_t PageCache::missing_bytes(const Inode& file, std::uint64_t position,
                                       std::uint64_t size) const {
  std::uint64_t missing = 0;
  for_each_block(file, position, size, [&](std::uint64_t block, std::uint64_t) {
    if (block < file.cached_until.size() && file.cached_until[block] > admitted_) return;
    missing += std::min(cache_block_bytes, file.size() - block * cache_block_bytes);
  });
  return missing;
}

void PageCache::admit(Inode& file, std::uint64_t position, std::uint64_t size) {
  for_each_block(file, position, size, [&](std::uint64_t block, std::uint64_t bytes) {
    if (block >= file.cached_until.size()) file.cached_until.resize(block + 1);
    admitted_ += bytes;
    file.cached_until[block] = admitted_ + capacity_;
  });
}

}  // namespace faultline::sim
