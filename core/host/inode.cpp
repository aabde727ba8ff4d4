#include "core/host/inode.hpp"

#include <unistd.h>

#include <algorithm>

#include "core/host/gather.hpp"
#include "core/host/page_cache.hpp"
#include "core/runtime/assert.hpp"

namespace faultline::host {

std::error_code Inode::append(Payload data) {
  while (!data.empty()) {
    const Gather slices = gather(data.pieces());
    FAULTLINE_ASSERT(!slices.empty(), "appended a file range");
    const ssize_t written = ::pwritev(descriptor_.number(), slices.data(),
                                      static_cast<int>(slices.size()), static_cast<off_t>(size_));
    if (written < 0) return last_error();
    size_ += written;
    data.drop(written);
  }
  return {};
}

Result<Bytes> Inode::read(std::uint64_t position, std::size_t size) const {
  size = std::min(size, size_ - std::min(position, size_));
  ByteWriter content;
  std::uint8_t* const into = content.grow(size);
  std::size_t filled = 0;
  while (filled < size) {
    const auto next = static_cast<off_t>(position + filled);
    const ssize_t count = ::pread(descriptor_.number(), into + filled, size - filled, next);
    if (count < 0) return last_error();
    if (count == 0) break;
    filled += count;
  }
  content.shrink_to(filled);
  return content.finish();
}

Payload Inode::share(std::uint64_t position, std::size_t size) {
  if (ranges_.size() == ranges_.capacity()) {
    std::erase_if(ranges_, [](const auto& range) { return range.expired(); });
    ranges_.reserve(2 * ranges_.size());
  }
  const auto range = std::make_shared<SharedRange>();
  range->size = size;
  range->inode = shared_from_this();
  range->position = position;
  ranges_.push_back(range);
  return Payload(range);
}

std::error_code Inode::truncate(std::uint64_t size, bool spare_lent_pages) {
  if (size == size_) return {};
  if (const auto error = rescue_ranges_beyond(size)) return error;
  const bool cuts_a_page = size > 0 && size < size_;
  const auto error = spare_lent_pages && cuts_a_page
                         ? truncate_sparing_lent_pages(descriptor_, size)
                         : error_of(::ftruncate(descriptor_.number(), static_cast<off_t>(size)));
  if (!error) size_ = size;
  return error;
}

std::error_code Inode::rescue_ranges_beyond(std::uint64_t size) {
  for (const auto& entry : ranges_) {
    const auto range = entry.lock();
    if (!range || range->rescued || range->position + range->size <= size) continue;
    auto content = read(range->position, range->size);
    if (!content) return content.error();
    if (content->size() < range->size) return std::make_error_code(std::errc::io_error);
    range->rescued = std::move(*content);
  }
  return {};
}

}  // namespace faultline::host
