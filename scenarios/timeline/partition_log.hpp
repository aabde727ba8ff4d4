#pragma once

#include <map>
#include <vector>

#include "scenarios/checks/evidence.hpp"
#include "scenarios/timeline/timeline.hpp"

namespace faultline::scenario {

/// Notes each partition's leader and ISR, and what they add up to on each broker.
class PartitionLog {
 public:
  explicit PartitionLog(const Evidence& evidence) : evidence_(evidence) {}

  /// Before the evidence hears of it.
  void observe(const Event& event);

  /// The timeline has its lanes and its losses. If not every partition fits, those that lost
  /// records come first, and then those that changed the most.
  void finish(Timeline& timeline);

 private:
  void enter(PartitionIndex partition, PartitionStage stage);
  /// Adds a stage's replicas to their brokers' counts, or with a `sign` of -1 takes them off.
  void tally(const PartitionStage& stage, std::int32_t sign);
  void add_counts(Timeline& timeline);
  void add_histories(Timeline& timeline);

  const Evidence& evidence_;
  /// By partition. It grows with the catalog.
  std::vector<std::vector<PartitionStage>> stages_;
  std::map<BrokerId, std::vector<ReplicaCounts>> counts_;
};

}  // namespace faultline::scenario
