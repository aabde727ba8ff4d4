#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "scenarios/checks/result.hpp"

/// How a run went, as plain data of bounded size, for pictures. Times count from time 0, and what
/// came before it is at 0.
namespace faultline::scenario {

enum class SpanKind : std::uint8_t {
  life,  ///< a process runs
  fault,
  controller,
  zookeeper_leader,
  session_end,  ///< the controller sees a broker go
  drop,         ///< a replica truncates records, or recovers without them
  rebalance,
  operation,
};

/// Something that lasts from one time to another, or is over in an instant if the two are equal.
struct Span {
  SpanKind kind = SpanKind::life;
  Duration from{};
  Duration to{};
  /// A word or two, and what more there is to say.
  std::string label;
  std::string detail;

  static void fields(auto& self, auto& io) {
    io(self.kind, self.from, self.to, self.label, self.detail);
  }
};

/// A broker's replicas of the scenario's own topics, by what the controller has stored of them.
struct ReplicaCounts {
  Duration since{};
  std::int32_t leading = 0;
  std::int32_t following = 0;
  std::int32_t out_of_sync = 0;

  static void fields(auto& self, auto& io) {
    io(self.since, self.leading, self.following, self.out_of_sync);
  }
};

enum class LaneKind : std::uint8_t { operations, broker, zookeeper, group, client };

struct Lane {
  LaneKind kind = LaneKind::client;
  std::string name;
  std::string rack;
  BrokerId broker;
  /// In order of their start.
  std::vector<Span> spans;
  std::vector<ReplicaCounts> replicas;

  static void fields(auto& self, auto& io) {
    io(self.kind, self.name, self.rack, self.broker, self.spans, self.replicas);
  }
};

/// What the controller has stored of a partition.
struct PartitionStage {
  Duration since{};
  BrokerId leader;
  LeaderEpoch epoch;
  std::vector<BrokerId> replicas;
  std::vector<BrokerId> isr;

  static void fields(auto& self, auto& io) {
    io(self.since, self.leader, self.epoch, self.replicas, self.isr);
  }
};

struct PartitionHistory {
  std::string name;
  std::vector<PartitionStage> stages;

  static void fields(auto& self, auto& io) { io(self.name, self.stages); }
};

/// Bucket N holds the latencies from 2^(N/8) microseconds up to the next bucket's.
inline constexpr int latency_buckets_per_doubling = 8;

struct LatencyCount {
  std::int16_t bucket = 0;
  std::int64_t records = 0;

  static void fields(auto& self, auto& io) { io(self.bucket, self.records); }
};

/// In order of bucket, without the empty ones. Unlike percentiles, these add up.
using Latencies = std::vector<LatencyCount>;

/// What clients saw in one interval.
struct Interval {
  std::int64_t sent = 0;
  std::int64_t acked = 0;
  std::int64_t failed = 0;
  std::int64_t consumed = 0;
  Latencies ack_latency;
  Latencies end_to_end;
  /// The highest, for each of Traffic's groups.
  std::vector<std::int64_t> lags;

  static void fields(auto& self, auto& io) {
    io(self.sent, self.acked, self.failed, self.consumed, self.ack_latency, self.end_to_end,
       self.lags);
  }
};

struct Traffic {
  /// Of each interval. The first starts at time 0.
  Duration width{};
  std::vector<std::string> groups;
  std::vector<Interval> intervals;

  static void fields(auto& self, auto& io) { io(self.width, self.groups, self.intervals); }
};

enum class StepKind : std::uint8_t {
  sent,
  appended,
  copied,
  acknowledged,
  fault,
  leader_change,
  replaced,  ///< another record takes its offset
  dropped,
};

/// One thing that happened to a lost record, or around it.
struct Step {
  StepKind kind = StepKind::sent;
  Duration at{};
  std::string node;
  /// Where the record or its acknowledgement came from, if it moved.
  std::string source;
  std::string text;

  static void fields(auto& self, auto& io) {
    io(self.kind, self.at, self.node, self.source, self.text);
  }
};

struct RecordPath {
  std::int64_t record = 0;
  /// None under acks=0.
  Offset offset;
  /// In order of time.
  std::vector<Step> steps;
  /// What holds of it at no one time, in full sentences.
  std::vector<std::string> remarks;

  static void fields(auto& self, auto& io) {
    io(self.record, self.offset, self.steps, self.remarks);
  }
};

/// Records of one partition that were sent in one stretch of time, and lost.
struct Loss {
  std::string partition;
  std::int64_t records = 0;
  /// When the first was sent, and the last.
  Duration from{};
  Duration to{};
  /// Of the first, and of the last if that is another.
  std::vector<RecordPath> paths;

  static void fields(auto& self, auto& io) {
    io(self.partition, self.records, self.from, self.to, self.paths);
  }
};

struct Timeline {
  std::string scenario;
  std::string description;
  std::uint64_t seed = 0;
  /// When faults heal and producers stop, and when the run ended.
  Duration duration{};
  Duration end{};

  /// In order of kind.
  std::vector<Lane> lanes;
  /// The lanes have every span that touches the time between these two.
  Duration lanes_from{};
  Duration lanes_to{};
  std::vector<PartitionHistory> partitions;
  Traffic traffic;
  std::vector<Loss> losses;
  std::vector<StoryLine> events;
  /// What did not fit, in full sentences.
  std::vector<std::string> left_out;

  static void fields(auto& self, auto& io) {
    io(self.scenario, self.description, self.seed, self.duration, self.end, self.lanes,
       self.lanes_from, self.lanes_to, self.partitions, self.traffic, self.losses, self.events,
       self.left_out);
  }
};

/// What a worker hands back. The timeline is empty unless it was asked for.
template <class Outcome>
struct WithTimeline {
  Outcome outcome;
  Timeline timeline;

  static void fields(auto& self, auto& io) { io(self.outcome, self.timeline); }
};

}  // namespace faultline::scenario
