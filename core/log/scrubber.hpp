#pragma once

#include <vector>

#include "core/log/log_store.hpp"

namespace faultline::log {

/// Reads every log through, again and again, so that damage is found while peers still have the
/// records. Reading is all it takes: see Log. It rests for `interval` before each pass.
class Scrubber {
 public:
  Scrubber(Clock& clock, LogStore& store, Duration interval);

 private:
  struct Unread {
    TopicPartition partition;
    Range range;
  };

  void rest();
  void begin_pass();
  void prefetch();
  void read();
  /// The log of the last of unread_, whose range it narrows to what the log still holds. Null if
  /// that leaves nothing.
  Log* log_to_read();

  Clock& clock_;
  LogStore& store_;
  Duration interval_;
  std::vector<Unread> unread_;
  Handle step_;
};

}  // namespace faultline::log
