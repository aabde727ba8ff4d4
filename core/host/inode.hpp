#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/host/descriptor.hpp"
#include "core/runtime/payload.hpp"
#include "core/runtime/result.hpp"

namespace faultline::host {

class Inode;

/// What is behind a FileRange.
struct SharedRange : FileRange {
  /// Keeps the file open.
  std::shared_ptr<const Inode> inode;
  std::uint64_t position = 0;
  /// Takes the file's place once a truncation has reached into the range.
  std::optional<Bytes> rescued;
};

/// A file that is open, however many times and under whatever name. Only descriptor() is for
/// other threads.
class Inode : public std::enable_shared_from_this<Inode> {
 public:
  Inode(Descriptor descriptor, std::uint64_t size)
      : descriptor_(std::move(descriptor)), size_(size) {}

  const Descriptor& descriptor() const { return descriptor_; }
  std::uint64_t size() const { return size_; }

  [[nodiscard]] std::error_code append(Payload data);
  Result<Bytes> read(std::uint64_t position, std::size_t size) const;
  Payload share(std::uint64_t position, std::size_t size);
  /// With `spare_lent_pages` it changes nothing that was shared, sent or not.
  [[nodiscard]] std::error_code truncate(std::uint64_t size, bool spare_lent_pages);

 private:
  std::error_code rescue_ranges_beyond(std::uint64_t size);

  Descriptor descriptor_;
  std::uint64_t size_;
  std::vector<std::weak_ptr<SharedRange>> ranges_;
};

}  // namespace faultline::host
