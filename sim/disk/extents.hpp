#pragma once

#include <memory>
#include <vector>

#include "core/runtime/payload.hpp"

namespace faultline::sim {

/// A file's bytes, as slices of the buffers that were appended, so that replicas share one copy.
/// Bytes that were handed out never change.
class Extents {
 public:
  std::uint64_t size() const { return extents_.empty() ? 0 : extents_.back().end; }

  void append(const Payload& data);
  void truncate(std::uint64_t size);
  /// Shorter than `size` at the end of the file.
  Payload slice(std::uint64_t position, std::uint64_t size) const;

 private:
  struct Extent {
    std::uint64_t end;
    Bytes bytes;
  };

  Bytes pack(const Bytes& piece);
  std::vector<Extent>::const_iterator extent_at(std::uint64_t position) const;

  std::vector<Extent> extents_;
  /// Where small pieces are copied to lie side by side.
  std::shared_ptr<std::uint8_t[]> page_;
  std::span<std::uint8_t> page_room_;
};

}  // namespace faultline::sim
