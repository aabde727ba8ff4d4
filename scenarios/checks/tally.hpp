#pragma once

#include <map>
#include <vector>

#include "scenarios/checks/catalog.hpp"
#include "scenarios/checks/finding.hpp"

namespace faultline::scenario {

/// Gathers the records that broke one rule, to report those of a topic that share a ruling once:
/// "3,981 acknowledged records lost from orders-0 (offsets 1000..4980)".
class Tally {
 public:
  struct Report {
    CheckName check;
    std::string_view clause;
    /// "acknowledged record" and "lost from".
    std::string_view noun;
    std::string_view predicate;
    /// What happened to a record at the time given to add(): "acknowledged".
    std::string_view timed_by;
    Role role = Role::independent;
  };

  explicit Tally(const Catalog& catalog) : catalog_(catalog) {}

  /// `offset` is invalid for a record that never had one.
  void add(PartitionIndex partition, Offset offset, Duration at, const Ruling& ruling);
  void report(Findings& findings, const Report& as) const;

 private:
  struct Share {
    std::vector<Offset> offsets;
    Duration first = forever;
    Duration last{};
  };

  struct Heap {
    TopicIndex topic = 0;
    Ruling ruling;
    std::int64_t count = 0;
    std::map<PartitionIndex, Share> partitions;
  };

  Finding describe(const Heap& heap, const Report& as) const;

  const Catalog& catalog_;
  std::vector<Heap> heaps_;
};

}  // namespace faultline::scenario
