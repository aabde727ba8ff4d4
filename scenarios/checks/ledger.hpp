#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/checks/catalog.hpp"
#include "scenarios/workload/history.hpp"

namespace faultline::scenario {

enum class Outcome : std::uint8_t { open, acknowledged, failed };

using TransactionId = Id<struct TransactionIdTag, std::int32_t>;

/// A transaction as its producer knows it.
struct Transaction {
  enum class Stage : std::uint8_t {
    open,
    in_doubt,  ///< it has asked to commit
    committed,
    aborted,
  };

  ProducerLife producer;
  Stage stage = Stage::open;
  bool has_failed_record = false;
  Duration began{};
  /// When it came to this stage.
  Duration changed{};

  bool may_commit() const { return stage == Stage::in_doubt || stage == Stage::committed; }
};

/// A record that a pipeline made, and the one that it made it of.
struct Forwarding {
  RecordId output;
  SubscriptionIndex reader = 0;
  Offset offset;
  RecordId input;
  /// When the first record of the chain was due.
  Duration origin{};
};

struct SentRecord {
  Duration due{};
  Duration sent{};
  /// When it was acknowledged or failed.
  Duration answered{};
  Offset offset;
  ProducerLife producer;
  KeyNumber key;
  std::int32_t partition = -1;
  TransactionId transaction;
  /// Of its value.
  std::int32_t size = 0;
  bool tombstone = false;
  Outcome outcome = Outcome::open;
};

struct ProducerEntry {
  std::string name;
  const ProducerSpec* spec = nullptr;
  TopicIndex topic = 0;
  std::int64_t sends = 0;
  std::int64_t open_sends = 0;
  /// Until it ends, or another life of its instance takes its place.
  bool alive = true;
  bool initializing = false;
  /// It is known from the wire alone, and is never `alive`, as nothing is asked of it.
  bool guest = false;
  /// The one that has yet to end.
  TransactionId transaction;
};

struct ConsumerEntry {
  std::string name;
  GroupIndex group = 0;
  /// Of its latest assignment.
  Generation generation;
  /// As for a producer.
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
  /// Where each of a pipeline's workers has come. What one has read, another may have to read
  /// again.
  std::map<ConsumerLife, Offset> positions;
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
  /// Calls `visit(offset, record)` in order of offset.
  void for_each(auto visit) const {
    for (Offset offset = start_; offset < end(); offset = offset.next()) {
      if (const RecordId record = at(offset); record.valid()) visit(offset, record);
    }
  }

 private:
  Offset start_;
  std::vector<std::uint32_t> slots_;
};

/// What the markers of a log make of a record. One outside any transaction counts as committed.
enum class Fate : std::uint8_t { committed, aborted, open };

struct FinalLog {
  explicit FinalLog(Offset start) : committed(start), aborted(start), open(start) {}

  Offset start() const { return committed.start(); }
  Offset end() const { return std::max({committed.end(), aborted.end(), open.end()}); }
  /// Whatever its fate.
  RecordId at(Offset offset) const {
    return std::max({committed.at(offset), aborted.at(offset), open.at(offset)});
  }
  OffsetTable& of(Fate fate) {
    if (fate == Fate::committed) return committed;
    return fate == Fate::aborted ? aborted : open;
  }

  OffsetTable committed;
  OffsetTable aborted;
  OffsetTable open;
  /// The first batch that no marker has ended, if there is one.
  Offset open_from;
};

/// A record, and where it was seen.
struct Sighting {
  PartitionIndex partition = 0;
  Offset offset;
  RecordId record;
};

/// What clients saw, and the final log. No payload is kept.
struct Ledger {
  explicit Ledger(const Catalog& catalog, std::size_t groups)
      : group_advanced_at(groups), delivered(groups) {
    grow(catalog);
  }

  void grow(const Catalog& catalog) {
    progress.resize(catalog.subscriptions().size());
    final_commits.resize(catalog.subscriptions().size());
    read.resize(catalog.partition_count());
    final_logs.resize(catalog.partition_count());
  }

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
  const Transaction& transaction(TransactionId id) const { return transactions[id.value]; }
  /// When a record was due or, for a pipeline's, the record that it stems from.
  Duration origin_of(RecordId id) const {
    const auto found = std::ranges::lower_bound(forwardings, id, {}, &Forwarding::output);
    return found != forwardings.end() && found->output == id ? found->origin : record(id).due;
  }
  bool is_stored(RecordId id) const { return id.value < std::ssize(stored) && stored[id.value]; }
  bool was_delivered(GroupIndex group, RecordId id) const {
    return id.value < std::ssize(delivered[group]) && delivered[group][id.value];
  }

  std::deque<SentRecord> records;
  std::vector<ProducerEntry> producers;
  std::vector<ConsumerEntry> consumers;
  std::deque<Transaction> transactions;
  /// In order of output.
  std::deque<Forwarding> forwardings;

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
  std::vector<std::optional<FinalLog>> final_logs;
  /// By record: whether it is anywhere in a final log.
  std::vector<bool> stored;
  /// By subscription: the last commit in the final log of __consumer_offsets, if there is one.
  std::vector<Offset> final_commits;
};

}  // namespace faultline::scenario
