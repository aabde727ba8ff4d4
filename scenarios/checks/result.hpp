#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/runtime/time.hpp"
#include "scenarios/model/check_name.hpp"

/// The outcome of a run, as plain data. Times count from the scenario's time 0.
namespace faultline::scenario {

enum class Cause : std::uint8_t {
  bug,          ///< the contract for these settings and faults forbids it
  settings,     ///< they allow it
  application,  ///< a check of the user's own failed, or their code threw
};

/// What the scenario's `expect` says of the check that failed.
enum class Expectation : std::uint8_t {
  none,      ///< the violation fails the run
  allowed,   ///< the check is under `allow`
  required,  ///< the check is under `violates`
};

struct StoryLine {
  Duration at{};
  std::string text;

  static void fields(auto& self, auto& io) { io(self.at, self.text); }
  bool operator==(const StoryLine&) const = default;
};

/// All the instances of one kind of failure in one place.
struct Violation {
  CheckName check = CheckName::assertion;
  /// The rule that was broken, in words that are the same from run to run.
  std::string clause;
  Cause cause = Cause::bug;
  Expectation expectation = Expectation::none;
  /// When the first instance came about.
  Duration at{};
  std::string message;
  /// What led to it, in order of time.
  std::vector<StoryLine> story;
  /// What to make of it, in full sentences. It names the setting to change, if one would help.
  std::string advice;

  static void fields(auto& self, auto& io) {
    io(self.check, self.clause, self.cause, self.expectation, self.at, self.message, self.story,
       self.advice);
  }
  bool operator==(const Violation&) const = default;
};

/// One fault on one node.
struct AppliedFault {
  Duration at{};
  std::string kind;
  /// The node; for a fault that hit nothing, the target as the scenario gives it.
  std::string target;

  static void fields(auto& self, auto& io) { io(self.at, self.kind, self.target); }
  bool operator==(const AppliedFault&) const = default;
};

/// An operation that has begun.
struct AppliedOperation {
  Duration at{};
  /// `forever` if it never ended.
  Duration ended = forever;
  std::string kind;
  /// As in: reassign of topic "orders"
  std::string title;

  static void fields(auto& self, auto& io) { io(self.at, self.ended, self.kind, self.title); }
  bool operator==(const AppliedOperation&) const = default;
};

/// By what their producers were told.
struct TransactionCounts {
  std::int64_t committed = 0;
  std::int64_t aborted = 0;
  /// The producer ended first.
  std::int64_t unanswered = 0;

  static void fields(auto& self, auto& io) { io(self.committed, self.aborted, self.unanswered); }
  bool operator==(const TransactionCounts&) const = default;
};

struct RecordCounts {
  std::int64_t sent = 0;
  std::int64_t acked = 0;
  std::int64_t failed = 0;
  /// Deliveries of a record to a group for the first time, and deliveries after that.
  std::int64_t consumed = 0;
  std::int64_t redelivered = 0;
  std::int64_t lost = 0;
  /// Copies in the final log beyond the first, and a pipeline's outputs for an input beyond the
  /// first.
  std::int64_t duplicated = 0;

  static void fields(auto& self, auto& io) {
    io(self.sent, self.acked, self.failed, self.consumed, self.redelivered, self.lost,
       self.duplicated);
  }
  bool operator==(const RecordCounts&) const = default;
};

/// The payload that was acknowledged within the scenario's duration.
struct Throughput {
  std::int64_t records = 0;
  std::int64_t bytes = 0;
  Duration period{};

  double records_per_s() const { return per_second(records); }
  double bytes_per_s() const { return per_second(bytes); }
  double per_second(std::int64_t count) const {
    return period > 0s ? static_cast<double>(count) / to_seconds(period) : 0;
  }

  static void fields(auto& self, auto& io) { io(self.records, self.bytes, self.period); }
  bool operator==(const Throughput&) const = default;
};

struct Latency {
  Duration p50{};
  Duration p99{};
  Duration max{};

  static void fields(auto& self, auto& io) { io(self.p50, self.p99, self.max); }
  bool operator==(const Latency&) const = default;
};

struct Figures {
  RecordCounts records;
  Throughput throughput;
  /// From when a record was due to its acknowledgement, and to its first delivery to each group.
  Latency ack_latency;
  Latency end_to_end;
  /// The most acknowledged records that one group had yet to read.
  std::int64_t max_lag_records = 0;
  /// The longest that a partition with records waiting acknowledged none.
  Duration unavailable{};

  static void fields(auto& self, auto& io) {
    io(self.records, self.throughput, self.ack_latency, self.end_to_end, self.max_lag_records,
       self.unavailable);
  }
  bool operator==(const Figures&) const = default;
};

/// A run in steady state, or under faults. See Phases.
struct PhaseFigures {
  /// Its `period` is how much of the scenario's duration the phase took.
  Throughput throughput;
  /// How many records the two latencies are of.
  std::int64_t acked = 0;
  std::int64_t consumed = 0;
  Latency ack_latency;
  Latency end_to_end;

  static void fields(auto& self, auto& io) {
    io(self.throughput, self.acked, self.consumed, self.ack_latency, self.end_to_end);
  }
  bool operator==(const PhaseFigures&) const = default;
};

/// Those of the scenario's groups after time 0, each from its start to the new assignment.
struct Rebalances {
  std::int64_t count = 0;
  Duration total{};
  Duration longest{};

  static void fields(auto& self, auto& io) { io(self.count, self.total, self.longest); }
  bool operator==(const Rebalances&) const = default;
};

struct TopicFigures {
  std::string topic;
  Figures figures;

  static void fields(auto& self, auto& io) { io(self.topic, self.figures); }
  bool operator==(const TopicFigures&) const = default;
};

enum class Resource : std::uint8_t {
  cpu,          ///< a node's event loop
  cores,        ///< all the cores of a host that the nodes share
  disk,         ///< the drive, not the page cache
  network_out,  ///< a network card, sending
  network_in,
};

/// How busy one resource was from time 0 to `duration`.
struct Load {
  /// A node's name, or "host" for what all the nodes share.
  std::string node;
  Resource resource = Resource::cpu;
  /// In thousandths of that time.
  std::int32_t busy_permille = 0;

  static void fields(auto& self, auto& io) { io(self.node, self.resource, self.busy_permille); }
  bool operator==(const Load&) const = default;
};

/// What a simulated run took of its hardware from time 0 to `duration`.
struct Usage {
  /// Appended to files, and sent on connections, by all nodes.
  std::uint64_t disk_bytes = 0;
  std::uint64_t network_bytes = 0;
  std::uint64_t cross_rack_bytes = 0;
  /// For each sort of resource the node where it was busiest, the busiest of those first.
  std::vector<Load> loads;

  static void fields(auto& self, auto& io) {
    io(self.disk_bytes, self.network_bytes, self.cross_rack_bytes, self.loads);
  }
  bool operator==(const Usage&) const = default;
};

struct SimulationFigures {
  Duration simulated{};
  std::uint64_t events = 0;
  std::uint64_t messages = 0;
  std::uint64_t cross_rack_bytes = 0;
  /// The only part of a result that differs between two runs of a seed.
  Duration cpu{};

  static void fields(auto& self, auto& io) {
    io(self.simulated, self.events, self.messages, self.cross_rack_bytes, self.cpu);
  }
  bool operator==(const SimulationFigures&) const = default;
};

struct RunResult {
  std::string scenario;
  /// With the seed, these two repeat the run. See Scenario.
  std::string source;
  std::vector<std::string> overrides;
  std::uint64_t seed = 0;
  std::string behaves_like;
  std::vector<Violation> violations;
  std::vector<AppliedFault> faults;
  std::vector<AppliedFault> faults_that_hit_nothing;
  std::vector<AppliedOperation> operations;
  std::vector<std::string> warnings;
  Figures totals;
  std::vector<TopicFigures> topics;
  TransactionCounts transactions;
  PhaseFigures steady;
  PhaseFigures under_faults;
  Rebalances rebalances;

  // The runner fills in the rest.

  /// The switch that was on: empty for none, or "none" if that overrode the file's.
  std::string defect;
  std::uint64_t trace_hash = 0;
  SimulationFigures simulation;
  Usage usage;
  /// It ran on real processes, so it has no trace hash, no `usage`, and no count of events.
  bool real = false;
  /// It had outside clients, so only a recording repeats it: this one, unless it is empty.
  bool served = false;
  std::string recording;

  /// Whether the scenario expects every violation that there is.
  bool passed() const;
  bool has_defect() const { return !defect.empty() && defect != "none"; }

  static void fields(auto& self, auto& io) {
    io(self.scenario, self.source, self.overrides, self.seed, self.behaves_like, self.violations,
       self.faults, self.faults_that_hit_nothing, self.operations, self.warnings, self.totals,
       self.topics, self.transactions, self.steady, self.under_faults, self.rebalances, self.defect,
       self.trace_hash, self.simulation, self.usage, self.real, self.served, self.recording);
  }
  bool operator==(const RunResult&) const = default;
};

std::string_view name(Cause cause);
/// As in JSON: "cpu", "network-out".
std::string_view name(Resource resource);

}  // namespace faultline::scenario
