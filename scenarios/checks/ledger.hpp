#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/checks/catalog.hpp"
#include "scenarios/workload/history.hpp"

namespace faultline::scenario {

enum class Outcome : std::uint8_t { open, acknowledged, failed };

struct SentRecord {
  Duration due{};
  Duration sent{};
  /// When it was acknowledged or failed.
  Duration answered{};
  Offset offset;
  ProducerLife producer;
  KeyNumber key;
  std::int32_t partition = -1;
  Outcome outcome = Outcome::open;
};

struct ProducerEntry {
  std::string name;
  const ProducerSpec* spec = nullptr;
  TopicIndex topic = 0;
  std::int64_t sends = 0;
  std::int64_t open_sends = 0;
  bool alive = true;
};

struct ConsumerEntry {
  std::string name;
  GroupIndex group = 0;
  /// Of its latest assignment.
  Generation generation;
  bool alive = true;
};

/// How far a group has come in a partition.
struct Progress {
  /// Invalid until a member has a position.
  Offset first_position;
  /// The furthest position that any member has had.
  Offset frontier{0};
  Duration advanced_at{};
  /// Members that were given the partition and have not released it. Some may have ended since.
  std::vector<ConsumerLife> owners;
};

/// The record at each offset of a partition, in four bytes an offset.
class OffsetTable {
 public:
  explicit OffsetTable(Offset start = Offset(0)) : start_(start) {}

  Offset start() const { return start_; }
  Offset end() const { return start_ + std::ssize(slots_); }
  /// None for an offset that shows no record.
  RecordId at(Offset offset) const {
    if (offset < start_ || offset >= end()) return {};
    return RecordId(std::int64_t{slots_[offset - start_]} - 1);
  }
  /// `offset` is not below the start.
  void set(Offset offset, RecordId record) {
    if (offset >= end()) slots_.resize(offset - start_ + 1);
    slots_[offset - start_] = static_cast<std::uint32_t>(record.value + 1);
  }

 private:
  Offset start_;
  std::vector<std::uint32_t> slots_;
};

/// A record that a consumer read, and where.
struct Sighting {
  PartitionIndex partition = 0;
  Offset offset;
  RecordId record;
};

/// What clients saw, and the final log. No payload is kept.
struct Ledger {
  explicit Ledger(const Catalog& catalog, std::size_t groups)
      : progress(catalog.subscriptions().size()),
        group_advanced_at(groups),
        delivered(groups),
        read(catalog.partition_count()),
        final_logs(catalog.partition_count()),
        final_commits(catalog.subscriptions().size()) {}

  bool knows(RecordId id) const { return id.valid() && id.value < std::ssize(records); }
  /// Whether a log could have grown to `offset`, given how much was sent. Bounds the tables.
  bool plausible(Offset offset) const {
    return offset.valid() && offset.value < 16 * std::ssize(records) + (1 << 20);
  }
  const SentRecord& record(RecordId id) const { return records[id.value]; }
  const ProducerEntry& producer_of(RecordId id) const {
    return producers[record(id).producer.value];
  }
  const ConsumerEntry& consumer(ConsumerLife life) const { return consumers[life.value]; }
  bool was_delivered(GroupIndex group, RecordId id) const {
    return id.value < std::ssize(delivered[group]) && delivered[group][id.value];
  }

  std::deque<SentRecord> records;
  std::vector<ProducerEntry> producers;
  std::vector<ConsumerEntry> consumers;

  /// By subscription.
  std::vector<Progress> progress;
  /// By group: when any of its frontiers last moved.
  std::vector<Duration> group_advanced_at;
  /// By group, then by record.
  std::vector<std::vector<bool>> delivered;
  /// By partition: the first record that was read at each offset.
  std::vector<OffsetTable> read;
  /// Records read where another had been read before.
  std::vector<Sighting> read_instead;

  /// By partition. None for one that is offline at the end.
  std::vector<std::optional<OffsetTable>> final_logs;
  /// By subscription: the last commit in the final log of __consumer_offsets, if there is one.
  std::vector<Offset> final_commits;
};

}  // namespace faultline::scenario
