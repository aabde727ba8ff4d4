#include "core/client/consumer/consumer_context.hpp"

#include <algorithm>

#include "core/client/coordinator_link.hpp"

namespace faultline::client {

ConsumerContext::ConsumerContext(Runtime& runs_on, ConsumerSettings with, ConsumerListener& telling,
                                 std::function<void()> advance)
    : runtime(runs_on),
      settings(std::move(with)),
      listener(telling),
      cluster(
          runtime, settings,
          [this] {
            cluster_news_ = true;
            wake();
          },
          settings.allow_auto_create_topics),
      advance_(std::move(advance)),
      timer_(runtime.clock(), advance_) {}

bool ConsumerContext::is_live(BrokerId broker) const {
  const std::vector<BrokerId>& live = cluster.metadata().brokers();
  return std::ranges::find(live, broker) != live.end();
}

void ConsumerContext::wake() {
  if (!soon_.pending()) soon_ = runtime.clock().soon([this] { advance_now(); });
}

void ConsumerContext::advance_now() {
  const auto advance = advance_;  // a copy, since the call may destroy this context
  advance();
}

bool ConsumerContext::due(Instant time) {
  if (time <= now()) return true;
  timer_.expire_by(time);
  return false;
}

Instant ConsumerContext::retry_time(int failures) {
  return now() + retry_pause(settings, failures, runtime.random());
}

void ConsumerContext::report(ConsumerError error) {
  const bool waiting = std::any_of(errors_.begin(), errors_.end(), [&](const ConsumerError& other) {
    return other.kind == error.kind && other.partition == error.partition;
  });
  if (waiting) return;
  runtime.log(LogLevel::warning, "{}", error.message);
  errors_.push_back(std::move(error));
  wake();
}

std::optional<ConsumerError> ConsumerContext::take_error() {
  if (errors_.empty()) return std::nullopt;
  ConsumerError error = std::move(errors_.front());
  errors_.pop_front();
  return error;
}

}  // namespace faultline::client
