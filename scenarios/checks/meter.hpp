#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/checks/evidence.hpp"
#include "scenarios/checks/histogram.hpp"
#include "scenarios/checks/outages.hpp"
#include "scenarios/checks/phases.hpp"
#include "scenarios/checks/result.hpp"

namespace faultline::scenario {

/// When and where a figure was at its worst.
struct WorstMoment {
  Period period;
  std::optional<PartitionIndex> partition;
};

struct WorstMoments {
  WorstMoment ack_latency;
  WorstMoment end_to_end;
  WorstMoment lag;
  WorstMoment outage;
  WorstMoment first_failure;
  std::string first_error;
};

/// Works out a run's figures, for each topic and in total. The ledger is up to date before a call.
class Meter {
 public:
  explicit Meter(const Evidence& evidence);

  /// Makes room for what the catalog has gained.
  void grow();
  void duration_changed();

  void sent(TopicIndex topic);
  void acknowledged(RecordId id);
  void failed(RecordId id, std::string_view error);
  void delivered(PartitionIndex partition, RecordId id, bool first_time, Duration now);
  /// A group's frontier may have moved.
  void progressed(SubscriptionIndex subscription, Duration now);
  void lost(TopicIndex topic);
  void duplicated(TopicIndex topic);
  /// Counts the wait of records that are still open.
  void finish();

  Figures totals() const { return total_.summary(); }
  Figures of_topic(TopicIndex topic) const { return topics_[topic].summary(); }
  const WorstMoments& worst() const { return worst_; }
  /// It hears of records from the meter, and of all else from the judge.
  Phases& phases() { return phases_; }

 private:
  struct Gauges {
    Figures figures;
    Histogram ack_latency;
    Histogram end_to_end;
    /// By group.
    std::vector<std::int64_t> lags;

    Figures summary() const;
  };

  struct AcknowledgedEnd {
    Offset offset{0};
    Duration reached_at{};
  };

  /// Applies `change` to a topic's gauges and to the total's.
  void update(TopicIndex topic, auto change) {
    change(topics_[topic]);
    change(total_);
  }
  void gave_up(const SentRecord& record, TopicIndex topic, Duration now);
  void note_outage(TopicIndex topic, std::optional<PartitionIndex> partition, Period outage);

  const Evidence& evidence_;
  Gauges total_;
  std::vector<Gauges> topics_;
  /// By partition.
  std::vector<Outages> outages_;
  std::vector<AcknowledgedEnd> acknowledged_ends_;
  /// By topic, for records that never learned their partition.
  std::vector<Outages> unrouted_outages_;
  /// By subscription.
  std::vector<std::int64_t> lags_;
  WorstMoments worst_;
  Phases phases_{evidence_};
};

}  // namespace faultline::scenario
