#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/runtime/bytes.hpp"
#include "core/runtime/ids.hpp"

namespace faultline::log {

struct AbortedTransaction {
  ProducerId producer;
  Offset first;
  Offset marker;
  /// No transaction that began below it outlasted this one.
  Offset stable;

  friend bool operator==(const AbortedTransaction&, const AbortedTransaction&) = default;
};

/// The aborted transactions whose markers are in one log.
class AbortedIndex {
 public:
  /// In the order of their markers.
  void add(const AbortedTransaction& transaction);
  /// Those that overlap [from, to), by first offset.
  std::vector<AbortedTransaction> between(Offset from, Offset to) const;
  std::size_t size() const { return entries_.size(); }

  /// These three go by the offsets of the markers. `markers` is in order.
  void drop_from(Offset offset);
  void drop_below(Offset offset);
  void drop(std::span<const Offset> markers);

  /// The content of the .txnindex file, if it has changed since the last call.
  std::optional<Bytes> take_update();
  /// For when the file may hold anything.
  void mark_unsaved() { unsaved_ = true; }
  /// None if the file is damaged.
  static std::optional<AbortedIndex> parse(ByteView file);

 private:
  std::vector<AbortedTransaction> entries_;
  bool unsaved_ = false;
};

}  // namespace faultline::log
