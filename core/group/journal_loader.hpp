#pragma once

#include <map>
#include <string>

#include "core/group/journal.hpp"
#include "core/group/offset_table.hpp"
#include "core/runtime/retry.hpp"
#include "core/wire/record_batch.hpp"

namespace faultline::group {

/// What a partition's records add up to, for one group.
struct LoadedGroup {
  std::optional<StoredGroup> stored;
  OffsetTable offsets;
};
using LoadedGroups = std::map<std::string, LoadedGroup>;

/// Reads one partition of the journal from end to end, a slice at a time. After an error, or a
/// batch that is damaged, it tries again from there: going on would serve offsets that are stale.
class JournalLoader {
 public:
  /// `done` may destroy the loader.
  JournalLoader(Runtime& runtime, Journal& journal, std::int32_t partition,
                Callback<LoadedGroups> done);

 private:
  void read();
  wire::ErrorCode replay(Journal::Chunk chunk);
  bool replay(const wire::RecordBatch& batch);

  Runtime& runtime_;
  Journal& journal_;
  std::int32_t partition_;
  Callback<LoadedGroups> done_;
  LoadedGroups groups_;
  Offset next_{0};
  Handle read_;
  Retry retry_;
};

}  // namespace faultline::group
