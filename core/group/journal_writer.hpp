#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "core/group/journal.hpp"
#include "core/group/records.hpp"
#include "core/runtime/runtime.hpp"

namespace faultline::group {

/// Writes to one partition of the journal. Outcomes come in the order of the writes, which is the
/// log's, so whoever applies each success ends up with what a load of those records would give.
class JournalWriter {
 public:
  JournalWriter(Runtime& runtime, Journal& journal, std::int32_t partition)
      : runtime_(runtime), journal_(journal), partition_(partition) {}
  JournalWriter(const JournalWriter&) = delete;

  /// At least one record; they succeed or fail as one. `done` gets the journal's error, if any.
  void write(const std::vector<JournalRecord>& records, Callback<wire::ErrorCode> done);
  /// Ends every open write as a leader that has stepped down does.
  void abandon();

 private:
  struct Write {
    Callback<wire::ErrorCode> done;
    Handle append;
    std::optional<Result<Offset, wire::ErrorCode>> outcome;
  };

  void report_outcomes();

  Runtime& runtime_;
  Journal& journal_;
  std::int32_t partition_;
  std::deque<Write> open_;
  Offset last_committed_;
};

/// What a client is told when the journal gives `error` for its offsets, or for its group.
wire::ErrorCode offset_write_error(wire::ErrorCode error);
wire::ErrorCode group_write_error(wire::ErrorCode error);

}  // namespace faultline::group
