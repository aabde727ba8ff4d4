#pragma once

#include <optional>
#include <string>

#include "chaos/hunt/quarry.hpp"
#include "chaos/hunt/result.hpp"
#include "chaos/hunt/trial.hpp"

namespace faultline::chaos {

struct HuntPlan {
  Quarry quarry;
  /// None for a shard that has no seed to run.
  std::optional<SeedSpan> seeds;
  /// No seed is started after this long. What is under way, shrinking too, is finished.
  Duration time = forever;
  /// Stops at the lowest seed that fails.
  bool fail_fast = false;
  Defect defect = Defect::none;
  /// See HuntTerms.
  std::string version;
  std::uint64_t shrink_runs = 0;
  std::uint64_t recheck = 0;
  WorkerLimits limits;
  Simulator simulator = scenario::run;
};

enum class Activity : std::uint8_t { searching, shrinking };

/// Whoever started a hunt.
class HuntClient {
 public:
  virtual ~HuntClient() = default;

  /// Called several times a second. False stops the hunt at once, with what it has.
  virtual bool carry_on(const HuntResult& so_far, Activity activity) = 0;
  /// Hears of each run that finishes, in order of seed.
  virtual void ran(const scenario::RunResult& run) = 0;
  /// Keeps a repro under a name that suits a file, and returns its path: empty if it could not.
  virtual std::string save(const std::string& name, const std::string& text) = 0;
  /// Hears of each new way to fail, once its repro is saved.
  virtual void found(const Failure& failure, const HuntTerms& terms) = 0;
};

/// Runs seeds on workers and takes their outcomes in order, so that the number of workers changes
/// nothing. The first seed to fail in each way is shrunk there and then.
HuntResult hunt(const HuntPlan& plan, HuntClient& client);

}  // namespace faultline::chaos
