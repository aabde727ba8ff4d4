#pragma once

#include <deque>
#include <optional>
#include <span>

#include "core/journal/journal.hpp"
#include "core/runtime/runtime.hpp"
#include "core/runtime/timer.hpp"

namespace faultline::journal {

/// With no value, a tombstone.
struct Entry {
  Bytes key;
  std::optional<Bytes> value;
};

struct Outcome {
  wire::ErrorCode error = wire::ErrorCode::none;
  /// It is in this broker's log. Even after an error, it is then committed before any later write.
  bool appended = false;
};

/// Writes to one partition of a journal. Outcomes come in the order of the writes, which is the
/// log's, so whoever applies each of them ends up with what a load of those records would give.
class Writer {
 public:
  Writer(Runtime& runtime, Journal& journal, std::int32_t partition, Duration timeout);
  Writer(const Writer&) = delete;

  /// At least one entry; they succeed or fail as one. With a `producer`, they are part of its
  /// transaction.
  void write(std::span<const Entry> entries, const wire::ProducerStamp& producer,
             Callback<Outcome> done);
  void write(const wire::Marker& marker, Callback<Outcome> done);
  /// Ends every open write as a leader that has stepped down does.
  void abandon();

 private:
  struct Write {
    Callback<Outcome> done;
    bool appended = false;
    Instant deadline;
    Handle wait;
    std::optional<wire::ErrorCode> error;
  };

  void follow(const Result<Offset, wire::ErrorCode>& end, Callback<Outcome> done);
  void fail(Instant due_by, wire::ErrorCode error);
  void report_outcomes();

  Runtime& runtime_;
  Journal& journal_;
  std::int32_t partition_;
  Duration timeout_;
  std::deque<Write> open_;
  Timer timer_;
};

/// What a coordinator tells a client when its journal gives `error`, unless its API has a code of
/// its own for that.
wire::ErrorCode coordinator_error(wire::ErrorCode error);

}  // namespace faultline::journal
