#pragma once

#include <vector>

#include "scenarios/checks/catalog.hpp"

namespace faultline::scenario {

/// What the operations that have begun make of a topic. Brokers hear of a change one by one, and
/// one that is cut off may never, so any setting that the topic has had can still be in force.
struct TopicCourse {
  /// Each setting at the value that promises least, and the lowest replication factor.
  TopicSpec laxest;
  std::int32_t highest_min_isr = 1;
  bool always_elects_uncleanly = false;

  /// Those that have to exist, and how often their number has changed.
  std::int32_t partitions_due = 0;
  std::int32_t repartitionings = 0;
  /// From when its deletion begins, and from when that has ended.
  bool doomed = false;
  bool deleted = false;
};

/// What operations have ordered for one partition.
struct PartitionOrders {
  bool unclean_election = false;
  /// delete-records may have taken what was written up to then.
  Duration records_deleted_until = -forever;
};

/// How far a scenario's operations have come.
class Agenda {
 public:
  Agenda(const Scenario& scenario, const Catalog& catalog);

  /// Makes room for what the catalog has gained.
  void grow();

  void began(const Operation& operation);
  void ended(const Operation& operation, Duration now);
  /// Takes in what a change makes possible from now on, whoever makes it.
  void note(const Operation& operation);
  /// Those that are due at `time` or later will never begin.
  void cancel_from(Duration time);

  const TopicCourse& of_topic(TopicIndex topic) const { return topics_[topic]; }
  const TopicCourse& of(PartitionIndex partition) const {
    return topics_[catalog_.topic_of(partition)];
  }
  const PartitionOrders& orders_on(PartitionIndex partition) const {
    return partitions_[partition];
  }
  /// In order of time, with those that have yet to begin.
  const std::vector<const Operation*>& unfinished() const { return unfinished_; }

 private:
  TopicCourse& course_of(const std::string& topic) { return topics_[*catalog_.find_topic(topic)]; }
  void allow_deletion(const Operation& operation, Duration until);

  const Catalog& catalog_;
  std::vector<TopicCourse> topics_;
  std::vector<PartitionOrders> partitions_;
  std::vector<const Operation*> unfinished_;
};

}  // namespace faultline::scenario
