#include "chaos/hunt/recheck.hpp"

#include <fmt/core.h>

#include <deque>
#include <set>

#include "scenarios/checks/wording.hpp"

namespace faultline::chaos {
namespace {

/// About 200 MB of them.
constexpr std::size_t most_steps_kept = 5'000'000;

std::string when_and_where(const sim::Step& step) {
  return fmt::format("at {:.9f}s on {}", to_seconds(step.time),
                     step.process.empty() ? "the network or a disk" : step.process);
}

/// The events of a first run, for a second to be held against.
class StepRecord {
 public:
  void keep(sim::Step step) {
    if (steps_.size() == most_steps_kept) return;
    step.process = *processes_.emplace(step.process).first;
    steps_.push_back(step);
  }

  void compare(const sim::Step& second) {
    if (difference_ || agreed_ == steps_.size()) return;
    const sim::Step& first = steps_[agreed_];
    if (first.trace_hash == second.trace_hash && first.process == second.process) {
      ++agreed_;
      return;
    }
    const std::string one = when_and_where(first);
    const std::string other = when_and_where(second);
    difference_ = fmt::format(
        "two runs first differ in event {}, {}", number_text(second.number),
        one == other ? one : fmt::format("which is {} in one and {} in the other", one, other));
  }

  const std::optional<std::string>& difference() const { return difference_; }
  std::string agreement() const {
    return fmt::format("two runs differ, but only after event {}", number_text(agreed_));
  }

 private:
  static std::string number_text(std::uint64_t number) {
    return scenario::with_commas(static_cast<std::int64_t>(number));
  }

  std::set<std::string> processes_;
  std::deque<sim::Step> steps_;
  std::size_t agreed_ = 0;
  std::optional<std::string> difference_;
};

}  // namespace

std::optional<std::string> first_difference(const WatchedRun& run) {
  StepRecord record;
  const scenario::RunResult first = run([&](const sim::Step& step) { record.keep(step); });
  scenario::RunResult second = run([&](const sim::Step& step) { record.compare(step); });
  if (record.difference()) return record.difference();
  if (first.trace_hash != second.trace_hash) return record.agreement();
  second.simulation.cpu = first.simulation.cpu;
  if (first != second) return "two runs have the same events, but were judged differently";
  return std::nullopt;
}

}  // namespace faultline::chaos
