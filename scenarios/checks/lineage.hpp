#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/runtime/ids.hpp"

namespace faultline::scenario {

/// Names the batches that one leader appended without a break. See ReplicaLogs.
using StintId = std::int32_t;
/// Offsets whose content was not observed, as when a crash undoes a truncation. Matches anything.
inline constexpr StintId unknown_stint = -1;
/// Bytes that no leader appended. Matches nothing.
inline constexpr StintId forged_stint = -2;

/// What a log holds, as the stint that wrote each offset. Two logs that have an offset from the
/// same stint have the same bytes there, so comparing logs costs nothing for each record.
class Lineage {
 public:
  Offset end() const { return end_; }
  /// `offset` is below the end.
  StintId at(Offset offset) const;
  /// Where the stint that holds `offset`, which is below the end, stops in this log.
  Offset end_of_stint_at(Offset offset) const;

  /// Cuts the log, or pads it with unknown content.
  void resize(Offset end);
  /// Does nothing unless `end` is past the end.
  void extend(Offset end, StintId stint);
  /// Copies what `other` has between this log's end and `end`, which is within `other`.
  void extend_from(const Lineage& other, Offset end);

  /// The first offset in [from, to) that both logs hold, with different content.
  std::optional<Offset> first_difference(const Lineage& other, Offset from, Offset to) const;

 private:
  struct Span {
    Offset first;
    StintId stint = unknown_stint;
  };

  std::vector<Span>::const_iterator span_after(Offset offset) const;

  std::vector<Span> spans_;
  Offset end_{0};
};

}  // namespace faultline::scenario
