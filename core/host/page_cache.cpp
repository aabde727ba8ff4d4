#include "core/host/page_cache.hpp"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

namespace faultline::host {
namespace {

/// Direct I/O wants buffers, positions and sizes in multiples of the device's block.
constexpr std::size_t block_bytes = 4096;

off_t start_of_block(std::uint64_t position) {
  return static_cast<off_t>(position - position % block_bytes);
}

std::error_code evict_page(const Descriptor& file, std::uint64_t position) {
  const off_t start = start_of_block(position);
  alignas(block_bytes) std::array<char, block_bytes> block{};
  if (::pread(file.number(), block.data(), block.size(), start) < 0) return last_error();
  if (::fcntl(file.number(), F_SETFL, O_DIRECT) < 0) return last_error();
  const auto written = error_of(::pwrite(file.number(), block.data(), block.size(), start));
  const auto restored = error_of(::fcntl(file.number(), F_SETFL, 0));
  return written ? written : restored;
}

Descriptor open_nameless_file(const std::string& directory) {
  Descriptor file(::open(directory.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  if (file || errno != EOPNOTSUPP) return file;
  // Not every file system has O_TMPFILE. This one has a name, but only for a moment.
  std::string path = directory + "/.trial-XXXXXX";
  file = Descriptor(::mkostemp(path.data(), O_CLOEXEC));
  if (file) ::unlink(path.c_str());
  return file;
}

}  // namespace

bool in_page_cache(const Descriptor& file, std::uint64_t position) {
  char byte = 0;
  const iovec into{&byte, 1};
  const auto offset = static_cast<off_t>(position);
  return !would_block(error_of(::preadv2(file.number(), &into, 1, offset, RWF_NOWAIT)));
}

std::error_code load_into_page_cache(const Descriptor& file, std::uint64_t position,
                                     std::size_t size, const Descriptor& sink) {
  // Whole blocks, as the loop's thread may have the file in direct mode for a moment.
  const off_t end = start_of_block(position + size + block_bytes - 1);
  for (off_t next = start_of_block(position); next < end;) {
    // Unlike a read, this copies nothing, and unlike readahead(2) it waits for the device.
    const ssize_t count = ::sendfile(sink.number(), file.number(), &next, end - next);
    if (count <= 0) return error_of(count);
  }
  return {};
}

std::error_code truncate_sparing_lent_pages(const Descriptor& file, std::uint64_t size) {
  if (const auto error = evict_page(file, size)) return error;
  return error_of(::ftruncate(file.number(), static_cast<off_t>(size)));
}

Result<bool> can_spare_lent_pages(const std::string& directory) {
  const Descriptor file = open_nameless_file(directory);
  if (!file) return last_error();
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) < 0) return last_error();
  const Descriptor outlet(ends[0]);
  const Descriptor inlet(ends[1]);

  // A pipe borrows pages as a socket does.
  const std::string sent = "kept, cut";
  off64_t start = 0;
  if (::write(file.number(), sent.data(), sent.size()) < 0 ||
      ::splice(file.number(), &start, inlet.number(), nullptr, sent.size(), 0) < 0) {
    return last_error();
  }
  if (truncate_sparing_lent_pages(file, sent.find(','))) return false;
  std::string received(sent.size(), '\0');
  return ::read(outlet.number(), received.data(), received.size()) > 0 && received == sent;
}

}  // namespace faultline::host
