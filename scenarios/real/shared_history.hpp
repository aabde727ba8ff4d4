#pragma once

#include <mutex>

#include "scenarios/workload/history.hpp"

namespace faultline::scenario {

/// Lets clients on many threads report to one history, each call under `mutex`.
class SharedHistory final : public History {
 public:
  SharedHistory(History& history, std::mutex& mutex) : history_(history), mutex_(mutex) {}

  /// How many have been sent. Ask with the lock held.
  std::int64_t records() const { return records_; }

  ProducerLife producer_started(const std::string& producer, std::string name) override {
    const std::lock_guard lock(mutex_);
    return history_.producer_started(producer, std::move(name));
  }
  RecordId sent(ProducerLife producer, KeyNumber key, Duration late) override {
    const std::lock_guard lock(mutex_);
    ++records_;
    return history_.sent(producer, key, late);
  }
  RecordId forwarded(ProducerLife producer, const TopicPartition& partition, Offset offset,
                     RecordId input, KeyNumber key) override {
    const std::lock_guard lock(mutex_);
    ++records_;
    return history_.forwarded(producer, partition, offset, input, key);
  }
  void acknowledged(RecordId record, std::int32_t partition, Offset offset) override {
    const std::lock_guard lock(mutex_);
    history_.acknowledged(record, partition, offset);
  }
  void failed(RecordId record, std::int32_t partition, std::string_view error) override {
    const std::lock_guard lock(mutex_);
    history_.failed(record, partition, error);
  }
  void initialized(ProducerLife producer) override {
    const std::lock_guard lock(mutex_);
    history_.initialized(producer);
  }
  void transaction_began(ProducerLife producer) override {
    const std::lock_guard lock(mutex_);
    history_.transaction_began(producer);
  }
  void offset_sent(ProducerLife producer, ConsumerLife consumer, const TopicPartition& partition,
                   Offset offset) override {
    const std::lock_guard lock(mutex_);
    history_.offset_sent(producer, consumer, partition, offset);
  }
  void commit_asked(ProducerLife producer) override {
    const std::lock_guard lock(mutex_);
    history_.commit_asked(producer);
  }
  void transaction_ended(ProducerLife producer, bool committed) override {
    const std::lock_guard lock(mutex_);
    history_.transaction_ended(producer, committed);
  }
  void producer_ended(ProducerLife producer) override {
    const std::lock_guard lock(mutex_);
    history_.producer_ended(producer);
  }
  ConsumerLife consumer_started(const std::string& group, std::string name) override {
    const std::lock_guard lock(mutex_);
    return history_.consumer_started(group, std::move(name));
  }
  void assigned(ConsumerLife consumer, Generation generation,
                std::span<const TopicPartition> partitions) override {
    const std::lock_guard lock(mutex_);
    history_.assigned(consumer, generation, partitions);
  }
  void released(ConsumerLife consumer, std::span<const TopicPartition> partitions) override {
    const std::lock_guard lock(mutex_);
    history_.released(consumer, partitions);
  }
  void positioned(ConsumerLife consumer, const TopicPartition& partition, Offset offset,
                  PositionSource source) override {
    const std::lock_guard lock(mutex_);
    history_.positioned(consumer, partition, offset, source);
  }
  void polled(ConsumerLife consumer, const TopicPartition& partition, Offset offset,
              const RecordContent& record) override {
    const std::lock_guard lock(mutex_);
    history_.polled(consumer, partition, offset, record);
  }
  void passed(ConsumerLife consumer, const TopicPartition& partition, Offset position) override {
    const std::lock_guard lock(mutex_);
    history_.passed(consumer, partition, position);
  }
  CommitId commit_attempted(ConsumerLife consumer, const TopicPartition& partition,
                            Offset offset) override {
    const std::lock_guard lock(mutex_);
    return history_.commit_attempted(consumer, partition, offset);
  }
  void commit_acknowledged(CommitId commit) override {
    const std::lock_guard lock(mutex_);
    history_.commit_acknowledged(commit);
  }
  void consumer_ended(ConsumerLife consumer) override {
    const std::lock_guard lock(mutex_);
    history_.consumer_ended(consumer);
  }

 private:
  History& history_;
  std::mutex& mutex_;
  std::int64_t records_ = 0;
};

}  // namespace faultline::scenario
