#include "sim/disk/inode.hpp"

#include <algorithm>
#include <utility>

namespace faultline::sim {
namespace {

constexpr std::uint64_t sector_bytes = 512;
constexpr Duration spell_length = 1s;
/// So a page stays in the cache for 3 s at least.
constexpr Duration spell_ages_in = 4s;

Bytes zero_bytes(std::size_t size) {
  const auto buffer = std::make_shared<std::uint8_t[]>(size);
  return {buffer, {buffer.get(), size}};
}

Payload with_bits_flipped(Payload bytes, std::uint64_t position, std::uint8_t mask) {
  Payload flipped = bytes.take(position);
  ByteWriter byte;
  byte.put(static_cast<std::uint8_t>(bytes.take_contiguous(1).view()[0] ^ mask));
  flipped.append(byte.finish());
  flipped.append(std::move(bytes));
  return flipped;
}

}  // namespace

void Inode::append(const Payload& data, Time now) {
  if (spells_.empty() || now >= spells_.back().began + spell_length) {
    std::erase_if(spells_, [&](const Spell& spell) { return now >= spell.began + spell_ages_in; });
    spells_.push_back({now, size()});
  }
  spells_.back().position = std::min(spells_.back().position, size());
  if (!rot_.empty()) rot_.erase(rot_.lower_bound(size()), rot_.end());
  content_.append(data);
}

void Inode::truncate(std::uint64_t size) {
  if (size > this->size()) return content_.append(zero_bytes(size - this->size()));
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
    content_.append(zero_bytes(end - durable_));
    content_.append(appended_since);
  }
  durable_ = end;
  cut_off_ = {};
}

void Inode::write_through() {
  std::ranges::fill(flushing_to_, size());
  durable_ = size();
  cut_off_ = {};
}

std::uint64_t Inode::aged_bytes(Time now) const {
  std::uint64_t aged = size();
  for (const Spell& spell : spells_) {
    if (now < spell.began + spell_ages_in) aged = std::min(aged, spell.position);
  }
  return aged;
}

void Inode::rot(std::uint64_t position, std::uint8_t mask) {
  const Payload rest = content_.slice(position, size() - position);
  content_.truncate(position);
  content_.append(with_bits_flipped(rest, 0, mask));
  rot_[position] ^= mask;
  if (rot_[position] == 0) rot_.erase(position);
}

bool Inode::rotten_within(std::uint64_t position, std::uint64_t size) const {
  const auto next = rot_.lower_bound(position);
  return next != rot_.end() && next->first < position + size;
}

Payload Inode::as_written() const {
  Payload bytes = content_.slice(0, size());
  for (const auto& [position, mask] : rot_) {
    if (position < size()) bytes = with_bits_flipped(std::move(bytes), position, mask);
  }
  return bytes;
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
    content_.append(sector);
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
