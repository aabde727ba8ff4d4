#include "sim/disk/inode.hpp"

#include <algorithm>
#include <utility>

namespace faultline::sim {
namespace {

constexpr std::uint64_t sector_bytes = 512;

Bytes zero_bytes(std::size_t size) {
  const auto buffer = std::make_shared<std::uint8_t[]>(size);
  return {buffer, {buffer.get(), size}};
}

}  // namespace

void Inode::truncate(std::uint64_t size) {
  if (size > this->size()) return append(zero_bytes(size - this->size()));
  if (size < durable_) {
    Payload cut = content_.slice(size, durable_ - size);
    cut.append(std::move(cut_off_));
    cut_off_ = std::move(cut);
    durable_ = size;
  }
  for (std::uint64_t& end : flushing_to_) end = std::min(end, size);
  content_.truncate(size);
}

std::uint64_t Inode::unflushed_bytes() const {
  return size() - (flushing_to_.empty() ? durable_ : flushing_to_.back());
}

void Inode::end_flush(FlushOutcome outcome) {
  const std::uint64_t end = flushing_to_.front();
  flushing_to_.erase(flushing_to_.begin());
  if (outcome == FlushOutcome::postponed) return;
  if (outcome == FlushOutcome::dropped) {
    const Payload appended_since = content_.slice(end, size() - end);
    content_.truncate(durable_);
    append(zero_bytes(end - durable_));
    append(appended_since);
  }
  durable_ = end;
  cut_off_ = {};
}

void Inode::lose_power(Random& random) {
  flushing_to_.clear();
  if (!dirty()) return;
  Payload new_sectors = content_.slice(durable_, size() - durable_);
  Payload old_sectors = std::move(cut_off_);
  if (random.chance(0.5)) old_sectors = {};  // the truncation had reached the platter
  const std::uint64_t end = std::max(draw_surviving_size(random), durable_ + old_sectors.size());

  // Drawn for each file, so that nearly all and nearly none are as likely as half.
  const double survival = random.fraction();
  const Bytes blank = zero_bytes(sector_bytes);
  content_.truncate(durable_);
  while (size() < end) {
    const std::size_t length = std::min(sector_bytes - size() % sector_bytes, end - size());
    Payload written = new_sectors.take(std::min(length, new_sectors.size()));
    Payload unwritten = old_sectors.take(std::min(length, old_sectors.size()));
    Payload& sector = random.chance(survival) && !written.empty() ? written : unwritten;
    sector.append(blank.slice(0, length - sector.size()));
    append(sector);
  }
  durable_ = end;
}

/// The size is written apart from the data, and so may be the newest or any that went before.
std::uint64_t Inode::draw_surviving_size(Random& random) const {
  if (random.chance(0.5)) return size();
  const std::uint64_t end = durable_ + random.below(size() - durable_ + 1);
  return std::max(durable_, end - end % sector_bytes);
}

}  // namespace faultline::sim
