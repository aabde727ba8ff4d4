#include "sim/disk/extents.hpp"

#include <algorithm>

namespace faultline::sim {
namespace {

/// Below this, keeping a piece's own buffer alive takes more memory than a copy.
constexpr std::size_t smallest_shared_piece = 96;
constexpr std::size_t largest_packing_page = 4096;

}  // namespace

void Extents::append(const Payload& data) {
  for (const Bytes& piece : data.pieces()) {
    const std::uint64_t end = size() + piece.size();
    Bytes kept = piece.size() < smallest_shared_piece ? pack(piece) : piece;
    if (!extents_.empty() && extents_.back().bytes.extend(kept)) {
      extents_.back().end = end;
    } else {
      extents_.push_back({end, std::move(kept)});
    }
  }
}

void Extents::truncate(std::uint64_t size) {
  if (size >= this->size()) return;
  const auto cut = extent_at(size);
  Bytes kept = cut->bytes.slice(0, cut->bytes.size() - (cut->end - size));
  extents_.erase(cut, extents_.end());
  if (!kept.empty()) extents_.push_back({size, std::move(kept)});
}

Payload Extents::slice(std::uint64_t position, std::uint64_t size) const {
  Payload range;
  for (auto extent = extent_at(position); extent != extents_.end() && range.size() < size;
       ++extent) {
    const std::uint64_t available = extent->end - position - range.size();
    const std::uint64_t wanted = std::min(available, size - range.size());
    range.append(extent->bytes.slice(extent->bytes.size() - available, wanted));
  }
  return range;
}

Bytes Extents::pack(const Bytes& piece) {
  if (page_room_.size() < piece.size()) {
    const std::size_t capacity = std::clamp(size(), smallest_shared_piece, largest_packing_page);
    page_ = std::make_shared_for_overwrite<std::uint8_t[]>(capacity);
    page_room_ = {page_.get(), capacity};
  }
  const auto copy = page_room_.first(piece.size());
  std::memcpy(copy.data(), piece.data(), piece.size());
  page_room_ = page_room_.subspan(piece.size());
  return {page_, copy};
}

auto Extents::extent_at(std::uint64_t position) const -> std::vector<Extent>::const_iterator {
  // Readers mostly follow the end of a file, so the search widens from there.
  std::size_t reach = 2;
  while (reach < extents_.size() && extents_[extents_.size() - reach].end > position) reach *= 8;
  const auto skipped =
      static_cast<std::ptrdiff_t>(extents_.size() - std::min(reach, extents_.size()));
  return std::partition_point(extents_.begin() + skipped, extents_.end(),
                              [&](const Extent& extent) { return extent.end <= position; });
}

}  // namespace faultline::sim
