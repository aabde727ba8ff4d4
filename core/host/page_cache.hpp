#pragma once

#include <cstdint>
#include <string>

#include "core/host/descriptor.hpp"
#include "core/runtime/result.hpp"

namespace faultline::host {

/// Whether the byte at `position` can be read without waiting for the device.
bool in_page_cache(const Descriptor& file, std::uint64_t position);

/// Blocks until a range has been read into the cache. `sink` is /dev/null, open for writing.
[[nodiscard]] std::error_code load_into_page_cache(const Descriptor& file, std::uint64_t position,
                                                   std::size_t size, const Descriptor& sink);

/// Shortens a file without changing bytes that sendfile has lent to a socket.
///
/// A socket refers to the cache's own pages until the peer has the bytes. ftruncate lets go of the
/// pages behind the cut, which is harmless, but keeps the one that the cut falls in (a folio, up to
/// 2 MiB), zeroes its tail, and lets the next append write there. So this first rewrites one block
/// of that page, unchanged, with direct I/O, which makes the kernel let go of it as well. No byte
/// before the cut is ever missing from the file, whenever a crash comes.
[[nodiscard]] std::error_code truncate_sparing_lent_pages(const Descriptor& file,
                                                          std::uint64_t size);

/// Tries that on a nameless file in `directory`, since not every file system has direct I/O that
/// bypasses the cache. An error means that the trial could not be set up.
Result<bool> can_spare_lent_pages(const std::string& directory);

}  // namespace faultline::host
