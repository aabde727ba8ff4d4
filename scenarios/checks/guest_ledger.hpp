#pragma once

#include <deque>
#include <map>
#include <vector>

#include "scenarios/checks/catalog.hpp"
#include "scenarios/workload/history.hpp"

namespace faultline::scenario {

/// One connection from a guest to a broker.
using GuestLine = Id<struct GuestLineTag, std::int32_t>;

/// What the ledger lacks about a guest's record.
struct GuestRecord {
  /// Of its key and value.
  std::uint32_t digest = 0;
  /// -1 without a producer id.
  std::int32_t sequence = -1;
  /// The connection that first carried it.
  GuestLine line;
  /// By its timestamp, when it was sent.
  Duration age{};
  /// The first record that had the same value in the topic's `id_header`, which may be this one.
  /// None without such a header.
  RecordId original;
  /// A later sequence number was acknowledged while it waited. librdkafka then reports it as
  /// delivered too, and other clients go on sending it.
  bool overtaken = false;
  bool sent_since = false;
  /// That later one was the first of its producer's to be acknowledged in the partition.
  bool overtaken_at_start = false;
};

/// The records of one batch, which have consecutive ids.
struct GuestBatch {
  RecordId first;
  std::int32_t count = 0;
};

/// Where a leader appended a guest's batch.
struct Placement {
  Offset base;
  GuestBatch batch;
  /// Of all that the leader left as the client sent it.
  std::uint64_t fingerprint = 0;
};

std::uint32_t digest_of(const RecordContent& record);

/// A guest's record does not carry its id, so it is known by where leaders put it.
class GuestLedger {
 public:
  /// Ids come in rising order.
  void add(RecordId id, GuestRecord record);
  const GuestRecord& record(RecordId id) const { return records_[id.value]; }
  GuestRecord& record(RecordId id) { return records_[id.value]; }

  void place(PartitionIndex partition, LeaderEpoch epoch, const Placement& placement);
  /// The batches that have started at `base`, those of the latest epochs first.
  std::vector<Placement> placed_at(PartitionIndex partition, Offset base) const;

  /// `record`, with the right id if it is a guest's. `epoch` is its batch's, if that is known.
  RecordContent identify(PartitionIndex partition, Offset offset, RecordContent record,
                         LeaderEpoch epoch = {}) const;

 private:
  /// The latest epoch first, and within an epoch in order of offset.
  using Placements = std::map<LeaderEpoch, std::vector<Placement>, std::greater<>>;

  /// By RecordId. Those of the workload are blank.
  std::deque<GuestRecord> records_;
  /// By partition, as far as there are any.
  std::vector<Placements> placements_;
};

}  // namespace faultline::scenario
