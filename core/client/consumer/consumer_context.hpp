#pragma once

#include <deque>
#include <functional>

#include "core/client/cluster_view.hpp"
#include "core/client/consumer/consumer_types.hpp"
#include "core/client/entry_for.hpp"
#include "core/settings/consumer_settings.hpp"

namespace faultline::client {

/// What the parts of a consumer share, and the way they run. A response or a call only changes
/// state, and wakes the consumer. That calls each part's advance(), which starts whatever the state
/// now calls for. So the parts never call back into each other, and none has a timer of its own.
class ConsumerContext {
 public:
  ConsumerContext(Runtime& runs_on, ConsumerSettings with, ConsumerListener& telling,
                  std::function<void()> advance);

  Instant now() const { return runtime.clock().now(); }
  /// Whether the metadata lists it.
  bool is_live(BrokerId broker) const;
  /// Advances after the current handler.
  void wake();
  /// Advances at once. The application may destroy the consumer meanwhile, so call it last.
  void advance_now();
  /// For use in advance(): whether `time` has come. If not, the consumer advances again by then.
  bool due(Instant time);
  /// When to try again after `failures` failures in a row.
  Instant retry_time(int failures = 1);

  /// Has a poll deliver `error`, unless the same one is waiting already.
  void report(ConsumerError error);
  std::optional<ConsumerError> take_error();
  /// Whether the metadata may have changed since the last call.
  bool take_cluster_news() { return std::exchange(cluster_news_, false); }

  Runtime& runtime;
  const ConsumerSettings settings;
  ConsumerListener& listener;
  ClusterView cluster;

 private:
  std::function<void()> advance_;
  Handle soon_;
  Timer timer_;
  std::deque<ConsumerError> errors_;
  bool cluster_news_ = false;
};

}  // namespace faultline::client
