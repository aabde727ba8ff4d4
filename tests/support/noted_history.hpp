#pragma once

#include <string>
#include <vector>

#include "scenarios/workload/history.hpp"

namespace faultline::scenario {

/// A history that only writes down what it is told.
struct NotedHistory : History {
  struct Record {
    KeyNumber key;
    Duration late;
    Offset offset;
    std::string error;
  };

  ProducerLife producer_started(const std::string& /*producer*/, std::string name) override {
    notes.push_back("started " + name);
    return ProducerLife(0);
  }
  RecordId sent(ProducerLife /*producer*/, KeyNumber key, Duration late) override {
    records.push_back({key, late});
    return RecordId(std::ssize(records) - 1);
  }
  void acknowledged(RecordId record, std::int32_t /*partition*/, Offset offset) override {
    records.at(record.value).offset = offset;
  }
  void failed(RecordId record, std::int32_t /*partition*/, std::string_view error) override {
    records.at(record.value).error = error;
  }
  RecordId forwarded(ProducerLife producer, const TopicPartition& /*partition*/, Offset /*offset*/,
                     RecordId /*input*/, KeyNumber key) override {
    return sent(producer, key, {});
  }
  void initialized(ProducerLife /*producer*/) override { notes.emplace_back("initialized"); }
  void transaction_began(ProducerLife /*producer*/) override { notes.emplace_back("began"); }
  void offset_sent(ProducerLife /*producer*/, ConsumerLife /*consumer*/,
                   const TopicPartition& /*partition*/, Offset offset) override {
    notes.push_back(fmt::format("sending {}", offset));
  }
  void commit_asked(ProducerLife /*producer*/) override { notes.emplace_back("committing"); }
  void transaction_ended(ProducerLife /*producer*/, bool committed) override {
    notes.emplace_back(committed ? "committed" : "aborted");
  }
  void producer_ended(ProducerLife /*producer*/) override { notes.emplace_back("ended"); }

  ConsumerLife consumer_started(const std::string& /*group*/, std::string name) override {
    notes.push_back("started " + name);
    return ConsumerLife(0);
  }
  void assigned(ConsumerLife /*consumer*/, Generation generation,
                std::span<const TopicPartition> partitions) override {
    notes.push_back(fmt::format("assigned {} in generation {}", partitions.size(), generation));
  }
  void released(ConsumerLife /*consumer*/, std::span<const TopicPartition> partitions) override {
    notes.push_back(fmt::format("released {}", partitions.size()));
  }
  void positioned(ConsumerLife /*consumer*/, const TopicPartition& partition, Offset offset,
                  PositionSource /*source*/) override {
    notes.push_back(fmt::format("{} from {}", partition, offset));
  }
  void polled(ConsumerLife /*consumer*/, const TopicPartition& /*partition*/, Offset offset,
              const RecordContent& record) override {
    notes.push_back(fmt::format("record {} at {}", record.id, offset));
  }
  void passed(ConsumerLife /*consumer*/, const TopicPartition& /*partition*/,
              Offset position) override {
    notes.push_back(fmt::format("on to {}", position));
  }
  CommitId commit_attempted(ConsumerLife /*consumer*/, const TopicPartition& /*partition*/,
                            Offset offset) override {
    notes.push_back(fmt::format("committing {}", offset));
    return CommitId(offset.value);
  }
  void commit_acknowledged(CommitId commit) override {
    notes.push_back(fmt::format("committed {}", commit));
  }
  void consumer_ended(ConsumerLife /*consumer*/) override { notes.emplace_back("ended"); }

  /// By id.
  std::vector<Record> records;
  /// All but sends and their outcomes.
  std::vector<std::string> notes;
};

}  // namespace faultline::scenario
