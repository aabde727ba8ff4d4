#include "core/log/key_map.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/wire/record_batch.hpp"

namespace faultline::log {
namespace {

using KeyOffset = wire::BatchField<std::int64_t, 0>;
using KeyLength = wire::BatchField<std::uint32_t, KeyOffset::end>;

/// Leaves room for one more batch below the 4 GiB that a slot can point into.
constexpr std::size_t largest_key_budget = std::size_t{1} << 30;
constexpr std::size_t slots_per_key = 2;
/// With a key of 12 bytes. Smaller keys fill the slots first, and larger ones the entries.
constexpr std::size_t bytes_per_key = slots_per_key * sizeof(std::uint32_t) + KeyLength::end + 12;

}  // namespace

KeyMap::KeyMap(std::size_t budget_bytes, std::size_t most_keys)
    : most_keys_(std::min(most_keys, std::min(budget_bytes, largest_key_budget) / bytes_per_key)),
      slots_(slots_per_key * most_keys_),
      room_(std::min(budget_bytes, largest_key_budget) - slots_.size() * sizeof(std::uint32_t)),
      // Untouched memory costs nothing, and growing would copy it all in one go.
      entries_(std::min(room_ + room_ / 16, 2 * bytes_per_key * most_keys_)) {}

void KeyMap::put(ByteView key, Offset offset) {
  if (4 * (count_ + 1) > 3 * slots_.size()) double_slots();
  std::uint32_t& place = slots_[slot_of(as_text(key))];
  if (place == 0) {
    ++count_;
    place = static_cast<std::uint32_t>(entries_.size() + 1);
    KeyLength::store(entries_.grow(KeyLength::end), static_cast<std::uint32_t>(key.size()));
    entries_.append(key);
  }
  KeyOffset::store(entries_.data() + place - 1, offset.value);
}

Offset KeyMap::find(ByteView key) const {
  const std::uint32_t place = count_ == 0 ? 0 : slots_[slot_of(as_text(key))];
  return place == 0 ? Offset() : Offset(KeyOffset::load(&entries_.view()[place - 1]));
}

std::string_view KeyMap::key_at(std::uint32_t place) const {
  const ByteView entry = entries_.view().subspan(place - 1);
  return as_text(entry.subspan(KeyLength::end, KeyLength::load(entry.data())));
}

std::size_t KeyMap::slot_of(std::string_view key) const {
  std::size_t slot = std::hash<std::string_view>()(key) % slots_.size();
  while (slots_[slot] != 0 && key_at(slots_[slot]) != key) {
    if (++slot == slots_.size()) slot = 0;
  }
  return slot;
}

void KeyMap::double_slots() {
  const auto old = std::exchange(slots_, std::vector<std::uint32_t>(2 * slots_.size() + 2));
  for (const std::uint32_t place : old) {
    if (place != 0) slots_[slot_of(key_at(place))] = place;
  }
}

}  // namespace faultline::log
