#pragma once

#include <array>
#include <cstdint>

#include "core/runtime/payload.hpp"

namespace faultline::sim {

/// A running hash of all that happens. Two runs with one hash are the same run.
class Trace {
 public:
  void add(std::uint64_t word) {
    if (count_ == words_.size()) fold();
    words_[count_++] = word;
  }
  void add(const Payload& payload);
  std::uint64_t hash() const;

 private:
  void fold();

  /// Hashed in bulk, which is several times cheaper than word by word.
  std::array<std::uint64_t, 256> words_{};
  std::size_t count_ = 0;
  std::uint64_t folded_ = 0;
};

}  // namespace faultline::sim
