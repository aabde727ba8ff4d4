#include "core/log/aborted_index.hpp"

#include <algorithm>
#include <utility>

#include "core/wire/record_batch.hpp"

namespace faultline::log {
namespace {

/// An entry starts with a version, which is 0. Ours are followed by a CRC of them all, which Kafka
/// passes over as less than an entry.
using AbortedProducer = wire::BatchField<std::int64_t, sizeof(std::int16_t)>;
using AbortedFirst = wire::BatchField<std::int64_t, AbortedProducer::end>;
using AbortedMarker = wire::BatchField<std::int64_t, AbortedFirst::end>;
using AbortedStable = wire::BatchField<std::int64_t, AbortedMarker::end>;
constexpr std::size_t aborted_entry_size = AbortedStable::end;

auto first_ending_from(auto& entries, Offset offset) {
  return std::ranges::lower_bound(entries, offset, {}, &AbortedTransaction::marker);
}

}  // namespace

void AbortedIndex::add(const AbortedTransaction& transaction) {
  entries_.push_back(transaction);
  unsaved_ = true;
}

std::vector<AbortedTransaction> AbortedIndex::between(Offset from, Offset to) const {
  std::vector<AbortedTransaction> found;
  if (from >= to) return found;
  for (auto entry = first_ending_from(entries_, from); entry != entries_.end(); ++entry) {
    if (entry->first < to) found.push_back(*entry);
    if (entry->stable >= to) break;
  }
  std::ranges::sort(found, {}, [](const auto& each) { return std::pair(each.first, each.marker); });
  return found;
}

void AbortedIndex::drop_from(Offset offset) {
  const auto dropped = first_ending_from(entries_, offset);
  unsaved_ |= dropped != entries_.end();
  entries_.erase(dropped, entries_.end());
}

void AbortedIndex::drop_below(Offset offset) {
  const auto kept = first_ending_from(entries_, offset);
  unsaved_ |= kept != entries_.begin();
  entries_.erase(entries_.begin(), kept);
}

void AbortedIndex::drop(std::span<const Offset> markers) {
  if (markers.empty()) return;
  unsaved_ |= std::erase_if(entries_, [&](const AbortedTransaction& entry) {
                return std::ranges::binary_search(markers, entry.marker);
              }) > 0;
}

std::optional<Bytes> AbortedIndex::take_update() {
  if (!std::exchange(unsaved_, false)) return std::nullopt;
  ByteWriter out(entries_.size() * aborted_entry_size + sizeof(std::uint32_t));
  for (const AbortedTransaction& entry : entries_) {
    std::uint8_t* const fields = out.grow(aborted_entry_size);
    store_big_endian(fields, std::int16_t{0});
    AbortedProducer::store(fields, entry.producer.value);
    AbortedFirst::store(fields, entry.first.value);
    AbortedMarker::store(fields, entry.marker.value);
    AbortedStable::store(fields, entry.stable.value);
  }
  out.put(wire::crc32c(out.view()));
  return out.finish();
}

std::optional<AbortedIndex> AbortedIndex::parse(ByteView file) {
  if (file.size() % aborted_entry_size != sizeof(std::uint32_t)) return std::nullopt;
  ByteView entries = file.first(file.size() - sizeof(std::uint32_t));
  if (load_big_endian<std::uint32_t>(&file[entries.size()]) != wire::crc32c(entries)) {
    return std::nullopt;
  }
  AbortedIndex index;
  for (Offset last; !entries.empty(); entries = entries.subspan(aborted_entry_size)) {
    const std::uint8_t* const fields = entries.data();
    const Offset marker(AbortedMarker::load(fields));
    if (marker <= std::exchange(last, marker)) return std::nullopt;
    index.entries_.push_back({ProducerId(AbortedProducer::load(fields)),
                              Offset(AbortedFirst::load(fields)), marker,
                              Offset(AbortedStable::load(fields))});
  }
  return index;
}

}  // namespace faultline::log
