#pragma once

#include <map>
#include <string>
#include <vector>

#include "scenarios/checks/evidence.hpp"
#include "scenarios/checks/judge.hpp"
#include "scenarios/timeline/timeline.hpp"

namespace faultline::scenario {

/// Notes what befalls each node and each group.
class LaneLog {
 public:
  explicit LaneLog(const Evidence& evidence);

  /// Before the evidence hears of it.
  void observe(const Event& event);
  void node_started(const std::string& node);
  void node_exited(const std::string& node, NodeExit how, std::string_view reason);

  /// If there are too many spans, those nearest to the first violation stay.
  void finish(const RunResult& result, Timeline& timeline);

 private:
  /// Drops that follow each other closely make one span, since a broker can have thousands.
  struct Drops {
    std::size_t span = 0;
    std::int64_t records = 0;
    std::int64_t logs = 0;
  };

  /// The lane that has a role which only one can have.
  struct Holder {
    Lane* lane = nullptr;
    std::int64_t epoch = -1;
  };

  Lane& node_lane(const std::string& node);
  Lane& group_lane(const std::string& group);

  Span& open(Lane& lane, SpanKind kind, std::string label, std::string detail = {});
  /// Null if the lane has no open span of that kind. Otherwise the oldest, which is now closed.
  Span* close(Lane& lane, SpanKind kind);
  void hand_over(Holder& holder, Holder next, SpanKind role, std::string label);
  void note_session_end(BrokerId broker);
  void note_recovery(const event::LogOpened& opened);
  void note_drop(BrokerId broker, const TopicPartition& partition, std::int64_t records,
                 std::string label);
  void add_faults();

  const Evidence& evidence_;
  std::map<std::string, Lane> nodes_;
  std::map<std::string, Lane> groups_;
  /// The nodes, in the order that they are shown in.
  std::vector<Lane*> order_;
  /// By lane and kind: positions among the lane's spans, the oldest first.
  std::map<std::pair<std::string, SpanKind>, std::vector<std::size_t>> open_;
  std::map<BrokerId, Drops> drops_;
  /// A new controller reports the brokers that are away again.
  std::map<BrokerId, bool> registered_;
  Holder controller_;
  Holder zookeeper_leader_;
};

}  // namespace faultline::scenario
