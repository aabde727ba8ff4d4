#pragma once

#include <map>

#include "core/client/consumer/consumer.hpp"
#include "tests/support/consumer_cluster.hpp"

namespace faultline::client {

/// An application that polls without pause until it is made busy, and notes all that it is told.
class TestConsumer : private ConsumerListener {
 public:
  /// Reads from the earliest offset, in the group "billing", unless `adjust` says otherwise.
  explicit TestConsumer(ConsumerCluster& cluster,
                        const std::function<void(ConsumerSettings&)>& adjust = {})
      : cluster_(cluster) {
    auto settings = cluster.settings<ConsumerSettings>();
    settings.group_id = "billing";
    settings.auto_offset_reset = AutoOffsetReset::earliest;
    settings.session_timeout = 10s;
    if (adjust) adjust(settings);
    consumer_.emplace(cluster.client.runtime(), settings, static_cast<ConsumerListener&>(*this));
    resume();
  }

  Consumer* operator->() { return &*consumer_; }

  void become_busy() { poll_.cancel(); }
  void resume() {
    poll_ = consumer_->poll(forever, [this](const Consumer::PollResult& result) {
      if (!result) {
        errors.push_back(result.error().kind);
        return resume();
      }
      std::size_t& size = poll_sizes.emplace_back();
      for (const auto& [partition, records] : *result) {
        for (const wire::Record& record : records)
          read[partition.partition].push_back(record.offset.value);
        size += records.size();
      }
      if (!busy_after_records) resume();
    });
  }
  void crash() { consumer_.reset(); }
  bool close(Duration timeout = 30s) {
    const Handle closing = consumer_->close(timeout, [this] { consumer_.reset(); });
    return cluster_.simulation.run_until([this] { return !consumer_; }, timeout + 1s);
  }
  wire::ErrorCode commit() {
    return cluster_.client.await<wire::ErrorCode>(
        [this](auto done) { return consumer_->commit(std::move(done)); }, 2min);
  }

  bool busy_after_records = false;
  /// Offsets by partition.
  std::map<std::int32_t, std::vector<std::int64_t>> read;
  std::vector<std::size_t> poll_sizes;
  std::vector<ConsumerError::Kind> errors;
  /// Like "assigned 2", with the number of partitions.
  std::vector<std::string> rebalances;
  std::vector<std::pair<PositionCause, std::int64_t>> positions;
  /// The latest acknowledged commit, by partition.
  std::map<std::int32_t, std::int64_t> committed;

 private:
  void on_assigned(std::span<const TopicPartition> added) override { note("assigned", added); }
  void on_revoked(std::span<const TopicPartition> revoked) override { note("revoked", revoked); }
  void on_lost(std::span<const TopicPartition> lost) override { note("lost", lost); }
  void on_positioned(const TopicPartition& /*partition*/, Offset offset,
                     PositionCause cause) override {
    positions.emplace_back(cause, offset.value);
  }
  void on_committed(const PartitionPosition& offset) override {
    committed[offset.partition.partition] = offset.position.offset.value;
  }
  void note(std::string_view what, std::span<const TopicPartition> partitions) {
    rebalances.push_back(fmt::format("{} {}", what, partitions.size()));
  }

  ConsumerCluster& cluster_;
  std::optional<Consumer> consumer_;
  Handle poll_;
};

}  // namespace faultline::client
