#pragma once

#include <deque>
#include <map>

#include "core/log/cleaning_pass.hpp"
#include "core/log/cleaning_plan.hpp"

namespace faultline::log {

/// Compacts the logs of one store, one at a time, in the order in which they fall due. It looks at
/// a log only after a change to it, or when time alone could give it work.
class Cleaner {
 public:
  explicit Cleaner(Storage& storage);

  /// Looks at `log` within log.cleaner.backoff.ms.
  void review_later(Log& log);
  /// `log` is about to be cut, or is no longer to be compacted.
  void interrupt(Log& log);
  /// `log` is about to be destroyed.
  void forget(Log& log);
  /// True if `log` is being cleaned. Then its retention is enforced when the pass is over.
  bool puts_off_retention(const Log& log);
  /// For good.
  void stop();

 private:
  struct Watch {
    Watch(Clock& clock, std::function<void()> review) : timer(clock, std::move(review)) {}

    Timer timer;
    std::optional<WallTime> horizon;
    bool queued = false;
  };

  bool cleans(const Log& log) const { return pass_ && &pass_->log() == &log; }
  void review(Log& log);
  /// The limit of a pass that could start now. If that is invalid, it has set the next review.
  Offset limit_if_due(Log& log);
  void start_next_pass();
  void finish_pass();
  void drop_pass();

  Storage& storage_;
  std::map<TopicPartition, Watch> watches_;
  std::deque<Log*> due_;
  Timer next_pass_;
  std::optional<CleaningPass> pass_;
  bool retention_waits_ = false;
  bool stopped_ = false;
};

}  // namespace faultline::log
