#pragma once

#include <variant>

#include "core/runtime/bytes.hpp"
#include "core/runtime/ids.hpp"

/// What happens to one replica's log. An `end` is the offset after the last record.
namespace faultline::event {

/// A log was created or recovered. After a crash it may hold less than was appended, and its start
/// may be lower than before. A crash can also undo, wholly or in part, the truncations since the
/// last Appended: what is back is what was there before them.
struct LogOpened {
  BrokerId broker;
  const TopicPartition& partition;
  Offset start;
  Offset end;
};

/// One record batch, as stored. Reported just before the write, since a crash inside the write can
/// leave it there or not; the next LogOpened tells which. What a follower copies from a compacted
/// log may start past its end, and may have lost records, but keeps its first and last offsets.
struct Appended {
  BrokerId broker;
  const TopicPartition& partition;
  Offset first;
  Offset end;
  LeaderEpoch epoch;
  bool as_leader;
  const Bytes& batch;
};

/// Reported before the files change. A new end below the log's start is followed by LogStartMoved.
struct Truncated {
  BrokerId broker;
  const TopicPartition& partition;
  Offset old_end;
  Offset new_end;
};

/// Retention or DeleteRecords took the records below `start`, here or on the leader. A follower
/// that has fallen behind its leader's start drops everything, and then `start` is its end too.
struct LogStartMoved {
  BrokerId broker;
  const TopicPartition& partition;
  Offset start;
};

/// A compacted copy of the segments that hold [first, end) is written, and about to replace them.
struct Compacting {
  BrokerId broker;
  const TopicPartition& partition;
  Offset first;
  Offset end;
};

/// The log is about to go, with its topic or because the partition has moved off this broker.
struct LogRemoved {
  BrokerId broker;
  const TopicPartition& partition;
};

using LogEvents =
    std::variant<LogOpened, Appended, Truncated, LogStartMoved, Compacting, LogRemoved>;

}  // namespace faultline::event
