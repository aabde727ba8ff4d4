#include <algorithm>
#include <map>
#include <set>

#include "core/client/consumer/consumer.hpp"
#include "scenarios/workload/application.hpp"
#include "scenarios/workload/forwarder.hpp"
#include "scenarios/workload/lag_monitor.hpp"

namespace faultline::scenario {
namespace {

/// The Java client's default.
constexpr Duration consumer_close_timeout = 30s;
/// How soon a commit that failed is made again if no records come.
constexpr Duration recommit_after = 1s;

ConsumerSettings member_settings(const GroupSpec& spec, const Launch& launch) {
  ConsumerSettings settings = launch.complete(spec.settings, spec.name);
  settings.group_id = spec.name;
  if (!settings.group_instance_id.empty()) {
    settings.group_instance_id = launch.instance_name(settings.group_instance_id);
  }
  return settings;
}

/// A seek to either end of the log is all that is left out, and the application makes none.
std::optional<PositionSource> source_of(client::PositionCause cause) {
  switch (cause) {
    case client::PositionCause::committed: return PositionSource::committed;
    case client::PositionCause::no_commit: return PositionSource::no_commit;
    case client::PositionCause::out_of_range: return PositionSource::out_of_range;
    case client::PositionCause::truncation: return PositionSource::truncation;
    case client::PositionCause::seek: break;
  }
  return std::nullopt;
}

/// Whether polling again can help.
bool passes(const client::ConsumerError& error) {
  return error.kind == client::ConsumerError::Kind::corrupt_record ||
         error.kind == client::ConsumerError::Kind::fetch_refused;
}

/// Polls, spends `process_time` on each record, commits unless that is automatic, and polls again.
/// A pipeline's worker leaves the records to its forwarder.
class ConsumerApplication final : public Application, private client::ConsumerListener {
 public:
  ConsumerApplication(Runtime& runtime, const GroupSpec& spec, Launch launch, History& history)
      : runtime_(runtime),
        spec_(spec),
        launch_(std::move(launch)),
        history_(history),
        life_(history.consumer_started(spec.name, launch_.life_name(spec.name))),
        consumer_(runtime, member_settings(spec, launch_), *this) {
    if (spec.output) {
      forwarder_.emplace(runtime, spec, launch_, history, life_, consumer_,
                         [this] { announce_if_ready(); });
    }
    if (spec.start == Duration::zero()) {
      subscribe();
    } else {
      announcement_ = runtime.clock().soon([this] { announce_if_ready(); });
    }
  }
  ~ConsumerApplication() override { history_.consumer_ended(life_); }

  bool ready() const override {
    if (forwarder_ && !forwarder_->ready()) return false;
    return !subscribed_ || (assigned_ && unpositioned_.empty());
  }
  bool idle() const override { return !busy_; }

  void go(Duration elapsed) override {
    if (subscribed_ || step_.pending()) return;
    step_ = runtime_.clock().after(std::max(spec_.start - elapsed, Duration::zero()),
                                   [this] { subscribe(); });
  }

  void stop() override {
    if (!std::exchange(stopping_, true) && !busy_) close();
  }

  void set_stalled(bool stalled) override {
    if (std::exchange(stalled_, stalled) == stalled || !subscribed_ || busy_ || stopping_) return;
    stalled ? step_.cancel() : poll();
  }

 private:
  void subscribe() {
    subscribed_ = true;
    if (spec_.check_lag_every && launch_.instance == 1) {
      lag_monitor_.emplace(runtime_, member_settings(spec_, launch_), spec_.topics,
                           *spec_.check_lag_every);
    }
    consumer_.subscribe(spec_.topics);
    poll();
  }

  void poll() {
    busy_ = false;
    if (stopping_) return close();
    if (stalled_) return;
    step_ = consumer_.poll(uncommitted_ ? recommit_after : forever,
                           [this](const client::Consumer::PollResult& result) {
                             result ? process(*result) : on_error(result.error());
                           });
  }

  void process(client::ConsumerRecords polled) {
    busy_ = true;
    std::int64_t count = 0;
    for (const auto& [partition, records] : polled) {
      for (const wire::Record& record : records) {
        history_.polled(life_, partition, record.offset, content_of(record));
      }
      count += std::ssize(records);
    }
    if (count > 0 && forwarder_) {
      return forwarder_->forward(polled, [this](bool to_commit) {
        uncommitted_ |= to_commit;
        commit();
      });
    }
    if (count > 0 && !spec_.settings.enable_auto_commit) uncommitted_ = true;
    if (spec_.process_time == Duration::zero()) return commit();
    step_ = runtime_.clock().after(count * spec_.process_time, [this] { commit(); });
  }

  void commit() {
    if (!uncommitted_) return poll();
    step_ = consumer_.commit([this](wire::ErrorCode error) {
      uncommitted_ = error != wire::ErrorCode::none;
      poll();
    });
  }

  void on_error(const client::ConsumerError& error) {
    if (!passes(error)) return runtime_.exit(ExitStatus::failed, error.message);
    runtime_.log(LogLevel::warning, "{}", error.message);
    poll();
  }

  void close() {
    step_ = consumer_.close(consumer_close_timeout,
                            [this] { runtime_.exit(ExitStatus::clean, "closed"); });
  }

  void announce_if_ready() {
    if (ready() && launch_.on_ready) std::exchange(launch_.on_ready, nullptr)();
  }

  void on_assigned(std::span<const TopicPartition> added) override {
    assigned_ = true;
    for (const TopicPartition& partition : added) {
      if (!consumer_.position(partition)) unpositioned_.insert(partition);
    }
    history_.assigned(life_, consumer_.generation(), consumer_.assignment());
    announce_if_ready();
  }

  void on_revoked(std::span<const TopicPartition> partitions) override {
    if (uncommitted_) consumer_.commit([](wire::ErrorCode /*outcome*/) {}).detach();
    on_lost(partitions);
  }

  void on_lost(std::span<const TopicPartition> partitions) override {
    assigned_ = false;
    history_.released(life_, partitions);
    for (const TopicPartition& partition : partitions) unpositioned_.erase(partition);
  }

  void on_positioned(const TopicPartition& partition, Offset offset,
                     client::PositionCause cause) override {
    if (const auto source = source_of(cause))
      history_.positioned(life_, partition, offset, *source);
    unpositioned_.erase(partition);
    announce_if_ready();
  }

  void on_passed(const TopicPartition& partition, Offset position) override {
    history_.passed(life_, partition, position);
  }

  void on_commit_sent(std::span<const client::PartitionPosition> offsets) override {
    for (const auto& [partition, position] : offsets) {
      latest_commits_[partition] = history_.commit_attempted(life_, partition, position.offset);
    }
  }

  void on_committed(const client::PartitionPosition& offset) override {
    history_.commit_acknowledged(latest_commits_.at(offset.partition));
  }

  Runtime& runtime_;
  const GroupSpec& spec_;
  Launch launch_;
  History& history_;
  ConsumerLife life_;

  bool subscribed_ = false;
  bool assigned_ = false;
  /// Between a poll's answer and the next poll.
  bool busy_ = false;
  bool uncommitted_ = false;
  bool stalled_ = false;
  bool stopping_ = false;
  std::set<TopicPartition> unpositioned_;
  std::map<TopicPartition, CommitId> latest_commits_;

  client::Consumer consumer_;
  std::optional<Forwarder> forwarder_;
  std::optional<LagMonitor> lag_monitor_;
  /// Whatever the application waits for.
  Handle step_;
  Handle announcement_;
};

}  // namespace

std::unique_ptr<Application> start_consumer(Runtime& runtime, const GroupSpec& spec, Launch launch,
                                            History& history) {
  return std::make_unique<ConsumerApplication>(runtime, spec, std::move(launch), history);
}

}  // namespace faultline::scenario
