#pragma once

#include "core/client/consumer/consumer.hpp"
#include "tools/api/life.hpp"

namespace faultline::api {

/// What stands behind a Consumer.
class ConsumerState final : public Client, private client::ConsumerListener {
 public:
  ConsumerState(Life& life, const ConsumerSettings& settings, ConsumerEvents events);

  void abandon() override;
  std::optional<std::string> work_under_way() const override;

  Life& life() const { return life_; }
  const std::string& group() const { return group_; }
  /// Empty unless it has subscribed, and once it is closed.
  const std::vector<std::string>& topics() const { return topics_; }
  const client::Consumer& consumer() const { return consumer_; }

  void subscribe(std::vector<std::string> topics);
  void assign(const std::vector<Partition>& partitions);
  void poll(std::function<void(std::vector<Record>)> take);
  void seek(const Position& position);
  void commit(std::vector<client::PartitionPosition> offsets, Done done);
  void close(std::function<void()> done);

 private:
  using Listener = std::function<void(const std::vector<Partition>&)>;

  void need_open(std::string_view call) const;
  void await_records();
  void on_records(client::ConsumerRecords polled);
  void on_error(const client::ConsumerError& error);
  void tell(const Listener& listener, std::span<const TopicPartition> partitions);

  void on_assigned(std::span<const TopicPartition> added) override;
  void on_revoked(std::span<const TopicPartition> partitions) override;
  void on_lost(std::span<const TopicPartition> partitions) override;

  Life& life_;
  std::string group_;
  ConsumerEvents events_;
  std::vector<std::string> topics_;
  client::Consumer consumer_;

  /// It has subscribed, or been assigned partitions.
  bool reading_ = false;
  bool rebalancing_ = false;
  bool in_listener_ = false;
  bool closed_ = false;
  int answers_owed_ = 0;
  /// Set while a poll waits.
  std::function<void(std::vector<Record>)> take_;
  Handle poll_;
  Scope calls_;
};

}  // namespace faultline::api
