#pragma once

#include <vector>

#include "core/runtime/events.hpp"
#include "scenarios/checks/catalog.hpp"

namespace faultline::scenario {

/// Remembers when replicas gained and lost each offset. Which records matter is known only at the
/// end of a run, so this keeps all that it has room for, and forgets the oldest appends first.
class LogTrail {
 public:
  struct Append {
    Duration at{};
    Offset first;
    Offset end;
    LeaderEpoch epoch;
    BrokerId broker;
    bool as_leader = false;

    bool covers(Offset offset) const { return first <= offset && offset < end; }
  };

  /// From then on a replica has nothing from `bound` up or, after retention, below it.
  struct Cut {
    enum class Kind : std::uint8_t { truncation, recovery, removal, retention };

    Duration at{};
    BrokerId broker;
    Kind kind = Kind::truncation;
    Offset bound;

    bool takes(Offset offset) const { return (offset < bound) == (kind == Kind::retention); }
  };

  struct Lead {
    Duration at{};
    BrokerId broker;
    LeaderEpoch epoch;
    Offset start;
  };

  explicit LogTrail(const Catalog& catalog) : catalog_(catalog) {}

  void observe(const Event& event, Duration now);

  // These are in order of time.
  std::vector<Append> appends_at(PartitionIndex partition, Offset offset) const;
  const std::vector<Cut>& cuts(PartitionIndex partition) const {
    return partitions_[partition].cuts;
  }
  const std::vector<Lead>& leads(PartitionIndex partition) const {
    return partitions_[partition].leads;
  }

 private:
  struct Partition {
    std::vector<Append> held;
    /// A lost record is among these, so newer appends do not push them out.
    std::vector<Append> dropped;
    std::vector<Cut> cuts;
    std::vector<Lead> leads;
  };

  void cut(Partition& partition, const Cut& cut);
  /// Halves each partition's `appends` if there are too many in `total`.
  void make_room(std::vector<Append> Partition::* appends, std::size_t& total);

  const Catalog& catalog_;
  /// It grows with the catalog.
  std::vector<Partition> partitions_;
  std::size_t held_ = 0;
  std::size_t dropped_ = 0;
};

}  // namespace faultline::scenario
