#include "tools/serve/served_run.hpp"

#include "chaos/plan.hpp"
#include "scenarios/checks/wording.hpp"
#include "sim/process/hardware.hpp"

namespace faultline::serve {
namespace {

/// Faults are drawn before the start, which has to be quick even if the run may last a day.
constexpr std::int64_t most_chaos_gaps = 10'000;
/// Figures are per second, so no run lasts no time.
constexpr Duration shortest_run = 1ms;

scenario::Scenario with_chaos_drawn(scenario::Scenario served) {
  const Duration duration = served.duration;
  const std::uint64_t seed = served.seed;
  if (served.chaos && duration / served.chaos->every > most_chaos_gaps) {
    served.duration = most_chaos_gaps * served.chaos->every;
  }
  served = chaos::plan_faults(std::move(served), seed);
  served.duration = duration;
  return served;
}

std::vector<Endpoint> on_loopback(const std::vector<std::uint16_t>& ports) {
  std::vector<Endpoint> endpoints;
  for (const std::uint16_t port : ports) endpoints.push_back({loopback, port});
  return endpoints;
}

scenario::Violation failed_command(std::string_view how, Duration at) {
  return {.check = scenario::CheckName::application,
          .clause = "command",
          .cause = scenario::Cause::application,
          .at = at,
          .message = fmt::format("the command {}", how),
          .advice = "Its own output should say why."};
}

}  // namespace

ServedRun::ServedRun(const scenario::Scenario& scenario, const Terms& terms,
                     const scenario::RunOptions& options,
                     std::function<void(const Arrival&)> recorder)
    : scenario_(with_chaos_drawn(scenario)),
      run_(scenario_, scenario_.seed, options, /*surveyed=*/true, on_loopback(terms.ports)),
      recorder_(std::move(recorder)) {
  for (const scenario::Fault& fault : scenario.faults) listed_faults_.push_back(fault.at);
  attempt([&] { start(terms.began); });
  if (awaited_) broke_down_ = true;
}

/// Brokers refuse records from the future, and outside clients stamp theirs with the real time.
void ServedRun::start(WallTime began) {
  set_clocks_ahead(began - sim::MachineClock(0, 0s).wall(0s));
  awaited_ = conductor_.start_up();
  set_clocks_ahead(-run_.simulation().now());
}

void ServedRun::set_clocks_ahead(Duration by) {
  for (sim::Machine* machine : run_.simulation().machines()) machine->jump_clock(by);
  run_.cluster().outside().set_clocks_ahead(by);
}

Duration ServedRun::next_due() {
  const sim::Simulation& simulation = run_.simulation();
  return std::min(conductor_.next_due(), now_ + (simulation.next_event() - simulation.now()));
}

void ServedRun::advance_to(Duration time) {
  if (broke_down_) return;
  // If the run breaks down on the way, a replay that goes as far as this does so too.
  now_ = std::clamp(time, now_, scenario_.duration);
  attempt([this] { conductor_.play_until(now_); });
}

std::optional<Refusal> ServedRun::admit(Arrival arrival) {
  advance_to(now_);
  if (over()) return Refusal{Refusal::Kind::conflict, "the run is over"};
  stamp(arrival);
  std::optional<Refusal> refusal;
  attempt([&] {
    if (arrival.kind < Arrival::Kind::fault) return lines_.take(arrival);
    refusal = orders_.take(arrival);
    conductor_.play_until(now_);
  });
  return refusal;
}

scenario::RunResult ServedRun::conclude(std::string_view command_failure) {
  lines_.report_to(nullptr);
  advance_to(shortest_run);
  Arrival end{.kind = Arrival::Kind::end, .data = Bytes::copy_of(command_failure)};
  stamp(end);
  if (now_ < scenario_.duration) call_time();
  attempt([this] {
    lines_.hang_up_all();
    orders_.call_time();
    conductor_.conclude();
  });

  scenario::RunResult result = run_.finish(awaited_);
  result.served = true;
  if (!command_failure.empty()) result.violations.push_back(failed_command(command_failure, now_));
  if (!broke_down_) warn_of_what_never_came(result);
  return result;
}

void ServedRun::stamp(Arrival& arrival) {
  arrival.at = now_;
  arrival.events = run_.simulation().events();
  if (recorder_) recorder_(arrival);
}

void ServedRun::attempt(const std::function<void()>& part) {
  if (!broke_down_) broke_down_ = !run_.attempt(part);
}

void ServedRun::call_time() {
  scenario_.duration = std::max(now_, shortest_run);
  if (broke_down_) return run_.stage().judge.duration_changed();
  attempt([this] { conductor_.call_time(); });
}

/// A test that is over before its fault strikes passes, and shows nothing.
void ServedRun::warn_of_what_never_came(scenario::RunResult& result) const {
  const auto warn = [&](std::int64_t count, std::string_view what) {
    if (count == 0) return;
    result.warnings.push_back(fmt::format("the run ended after {}, before {} of the scenario",
                                          scenario::duration_text(now_),
                                          scenario::count_of(count, what)));
  };
  const auto too_late = [this](Duration at) { return at > now_; };
  warn(std::ranges::count_if(listed_faults_, too_late), "fault");
  warn(std::ranges::count_if(scenario_.operations, too_late, &scenario::Operation::at),
       "operation");
}

}  // namespace faultline::serve
