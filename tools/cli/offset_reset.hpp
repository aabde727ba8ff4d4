#pragma once

#include <set>

#include "tools/cli/tool_session.hpp"

namespace faultline::cli {

/// Where `groups --reset-offsets` is to move which partitions.
class OffsetReset {
 public:
  using Offsets = client::Admin::CommittedOffsets;

  explicit OffsetReset(const ToolArguments& arguments);

  /// The new offsets of a group that has `committed` these, each within its log.
  Offsets plan(ToolSession& session, const Offsets& committed) const;

 private:
  std::vector<TopicPartition> select(ToolSession& session, const Offsets& committed) const;

  /// With no partitions for all of them. Empty for all that the group has committed.
  std::map<std::string, std::set<std::int64_t>> topics_;
  /// One of these three is set. The time may be one that stands for an end of the log.
  std::optional<WallTime> time_;
  std::optional<std::int64_t> offset_;
  std::optional<std::int64_t> shift_;
};

}  // namespace faultline::cli
