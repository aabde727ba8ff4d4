#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "scenarios/checks/evidence.hpp"

namespace faultline::scenario {

/// What the history and the final logs together say: how each transaction ended, and which records
/// retention and compaction were entitled to take. It is empty until reckon().
class Hindsight {
 public:
  /// The first of a transaction's records that the final logs have as committed, and as aborted.
  struct Remains {
    std::optional<Sighting> committed;
    std::optional<Sighting> aborted;
  };

  explicit Hindsight(const Evidence& evidence) : evidence_(evidence) {}

  /// Call it once the final logs are in.
  void reckon();

  const Remains& remains_of(TransactionId transaction) const { return remains_[transaction.value]; }
  /// For a record outside any transaction, both hold.
  bool surely_committed(RecordId record) const;
  bool possibly_committed(RecordId record) const;

  /// Whether some replica can have lost the record to compaction, or to either that or retention.
  bool may_be_compacted(const Sighting& sighting) const;
  bool may_be_gone(const Sighting& sighting) const;
  /// The record that a group cannot lawfully pass over at `offset`, if there is one.
  RecordId owed(SubscriptionIndex subscription, Offset offset) const;
  /// Where the final log has the last committed record of a key. None if it has none.
  Offset newest_of(PartitionIndex partition, KeyNumber key) const;

 private:
  using Key = std::pair<PartitionIndex, KeyNumber>;

  void note_final_log(PartitionIndex partition);
  void note_tombstone(RecordId id);
  void note_aborted(PartitionIndex partition);
  bool is_expired_tombstone(TopicIndex topic, RecordId id) const;
  bool is_superseded(const Sighting& sighting) const;

  const Evidence& evidence_;
  const Ledger& ledger_ = evidence_.ledger;
  /// By transaction.
  std::vector<Remains> remains_;
  /// These two are for compacted topics alone.
  std::map<Key, Offset> newest_;
  /// The furthest that a tombstone can have been which compaction has removed since.
  std::map<Key, Offset> buried_below_;
};

}  // namespace faultline::scenario
