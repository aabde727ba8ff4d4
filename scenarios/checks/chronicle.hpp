#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/checks/evidence.hpp"

namespace faultline::scenario {

/// Notes the turning points of a run, and picks the few that bear on a violation.
class Chronicle {
 public:
  /// It has to hear of an event before `evidence` does, to see what the event changes.
  explicit Chronicle(const Evidence& evidence) : evidence_(evidence) {}

  void observe(const Event& event);
  void fault_applied(FaultId id, const Fault& fault, const std::vector<std::string>& nodes,
                     const std::vector<std::string>& peers);
  /// The fault hit only these of the nodes that it was aimed at.
  void fault_narrowed(FaultId id, const Fault& fault, const std::vector<std::string>& nodes);
  void fault_healed(FaultId id, const Fault& fault, const std::vector<std::string>& nodes);
  void node_failed(const std::string& node, std::string_view reason);
  /// `verb` is "begins" or "ends".
  void operation(const Operation& operation, std::string_view verb);

  /// `finding.at` is set.
  std::vector<StoryLine> story_of(const Finding& finding) const;
  std::size_t size() const { return entries_.size(); }
  /// The `most` lines that tell the most of the whole run, in order of time.
  std::vector<StoryLine> digest(std::size_t most) const;

 private:
  /// From the most telling to the least.
  enum class Kind : std::uint8_t { fault, records_dropped, leader_change, outage, detail };

  struct Entry {
    Kind kind;
    StoryLine line;
    /// What it is about: a partition, a group, some brokers, or with none of them the whole run.
    std::optional<PartitionIndex> partition;
    const GroupSpec* group = nullptr;
    std::vector<BrokerId> brokers;
    /// A fault lasts until it heals.
    Duration until{};
    FaultId fault;
  };

  Entry& note(Kind kind, std::string text);
  void note_partition(Kind kind, const TopicPartition& partition, std::string text);
  void note_nodes(Entry& entry, const std::vector<std::string>& nodes) const;
  void note_recovery(const event::LogOpened& opened);
  void note_isr(const event::PartitionChanged& change);

  bool bears_on(const Entry& entry, std::optional<PartitionIndex> partition) const;
  /// When lost records, which were there from `start` to `last_seen`, had gone for good.
  Duration end_of_loss(PartitionIndex partition, Duration start, Duration last_seen) const;

  const Evidence& evidence_;
  /// In order of time.
  std::vector<Entry> entries_;
  /// Ends of sessions less registrations, since time 0. Each new controller reports the brokers
  /// that are away again, and a broker can be back before its loss is reported.
  std::map<BrokerId, int> absences_;
};

}  // namespace faultline::scenario
