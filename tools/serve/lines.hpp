#pragma once

#include <map>

#include "scenarios/cluster/simulated/simulated_run.hpp"
#include "tools/serve/arrival.hpp"

namespace faultline::serve {

/// Hears what the cluster does to outside connections. It must not call back into the run.
class Egress {
 public:
  virtual ~Egress() = default;
  virtual void deliver(LineId line, Payload data) = 0;
  /// The line is no longer backed up.
  virtual void drained(LineId line) = 0;
  /// Nothing follows it.
  virtual void closed(LineId line, bool reset) = 0;
};

/// The simulated halves of the outside clients' connections. Each is made from the machine of the
/// client id in its first request.
class Lines {
 public:
  explicit Lines(scenario::SimulatedRun& run);
  ~Lines();

  /// A replay has none.
  void report_to(Egress* egress) { egress_ = egress; }

  /// An arrival for a line that has closed is passed over.
  void take(const Arrival& arrival);
  void hang_up_all();

  /// Whether the cluster is not taking what the client sends.
  bool backed_up(LineId line) const;

 private:
  class Line;

  scenario::SimulatedRun& run_;
  std::vector<Endpoint> brokers_;
  Duration handshake_;
  Egress* egress_ = nullptr;
  std::map<LineId, std::unique_ptr<Line>> lines_;
};

}  // namespace faultline::serve
