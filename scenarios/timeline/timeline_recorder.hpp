#pragma once

#include <memory>

#include "scenarios/timeline/timeline.hpp"

namespace faultline::scenario {

class Spectator;

/// Makes the timeline of one run:
///
///     TimelineRecorder recorder;
///     const RunResult result = run(scenario, seed, {.spectator = recorder.spectator()});
///     const std::string page = report::run_page(result, recorder.timeline(), version);
class TimelineRecorder {
 public:
  TimelineRecorder();
  ~TimelineRecorder();

  Spectator* spectator();
  /// Empty until the Judge has finished.
  const Timeline& timeline() const;

 private:
  class Watch;
  std::unique_ptr<Watch> watch_;
};

}  // namespace faultline::scenario
