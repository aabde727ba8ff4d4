#pragma once

#include <map>
#include <vector>

#include "scenarios/checks/meter.hpp"

namespace faultline::scenario {

/// Names what most likely held records up at a figure's worst moment, and what would help. This is
/// advice only: no verdict depends on it.
class Diagnosis {
 public:
  Diagnosis(const Evidence& evidence, const WorstMoments& worst)
      : evidence_(evidence), worst_(worst) {}

  void observe(const Event& event);

  Excuse of_outage(const WorstMoment& outage) const;
  Excuse of_slow_acknowledgement() const;
  Excuse of_slow_delivery() const;
  Excuse of_lag() const { return of_slow_reader(worst_.lag); }

 private:
  /// A time in which a partition had too few replicas to take an acks=all write.
  struct Shortage {
    Period period;
    bool leaderless = false;
  };

  Excuse of_slow_reader(const WorstMoment& wait) const;
  Excuse of_failover(const WorstMoment& outage) const;
  Ruling blame_shortage(const WorstMoment& wait) const;
  Ruling blame_slow_disk(const WorstMoment& wait) const;
  Ruling blame_producer(const WorstMoment& wait) const;
  Ruling blame_zookeeper(const WorstMoment& wait) const;
  Ruling blame_lost_member(const WorstMoment& wait) const;
  bool flushes_every_append(const WorstMoment& wait) const;

  const Evidence& evidence_;
  const WorstMoments& worst_;
  std::map<PartitionIndex, std::vector<Shortage>> shortages_;
};

/// `error` is as the history gives it.
Excuse excuse_for_failed_sends(std::string_view error);

}  // namespace faultline::scenario
