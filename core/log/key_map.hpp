#pragma once

#include <vector>

#include "core/runtime/bytes.hpp"
#include "core/runtime/ids.hpp"

namespace faultline::log {

/// The latest offset of each key. It holds the keys themselves, where Kafka holds a hash of each,
/// so it cannot take one key for another.
class KeyMap {
 public:
  /// `most_keys` keeps a small job from reserving all of `budget_bytes`.
  KeyMap(std::size_t budget_bytes, std::size_t most_keys);

  /// It takes more all the same, so that a batch can be finished and every pass gets somewhere.
  bool full() const { return count_ > 0 && (count_ >= most_keys_ || entries_.size() >= room_); }
  void put(ByteView key, Offset offset);
  /// Invalid if the key is unknown.
  Offset find(ByteView key) const;

 private:
  std::string_view key_at(std::uint32_t place) const;
  /// The slot that holds `key`, or the free one where it belongs.
  std::size_t slot_of(std::string_view key) const;
  void double_slots();

  std::size_t most_keys_;
  /// Places in entries_, plus one. Zero is free.
  std::vector<std::uint32_t> slots_;
  /// The budget that the slots leave for the entries.
  std::size_t room_;
  /// End to end: an offset, a length, and that many bytes.
  ByteWriter entries_;
  std::size_t count_ = 0;
};

}  // namespace faultline::log
