#pragma once

#include "core/log/segment.hpp"

namespace faultline::log {

/// The compacted copy of one segment or of several neighbours, while it is being written.
class CleanedSegment {
 public:
  /// `segment` is empty.
  explicit CleanedSegment(Segment segment) : segment_(std::move(segment)), end_(segment_.base()) {}

  Offset base() const { return segment_.base(); }
  /// Whether it differs from the file that it would replace.
  bool changed() const { return changed_; }
  /// Whether `next`, the segment after those that it has taken, should join them.
  bool has_room_for(const Segment& next, const TopicSettings& settings) const;

  /// `kept` takes the place of `batch`, the next batch of `source`.
  [[nodiscard]] std::error_code add(const Segment& source, const wire::RecordBatch& batch,
                                    const std::optional<wire::RecordBatch>& kept,
                                    const TopicSettings& settings);
  /// Afterwards segment() is whole and sealed.
  [[nodiscard]] std::error_code finish(const TopicSettings& settings);
  Segment& segment() { return segment_; }

 private:
  std::error_code write_gap(const TopicSettings& settings);

  Segment segment_;
  /// From segment_.end() to here lies a gap that is not written yet, since it may grow.
  Offset end_;
  LeaderEpoch epoch_;
  /// Of its sources. Where it has no timestamps of its own, retention goes by this.
  WallTime newest_ = wire::no_timestamp;
  bool changed_ = false;
};

}  // namespace faultline::log
