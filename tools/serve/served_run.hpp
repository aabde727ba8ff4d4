#pragma once

#include "tools/serve/lines.hpp"
#include "tools/serve/orders.hpp"
#include "tools/serve/terms.hpp"

namespace faultline::serve {

/// A simulated run that is open to the outside. It knows no real clock or socket: all that can
/// change it comes through admit() and conclude(), and how often it is advanced makes no
/// difference.
class ServedRun {
 public:
  /// Runs the cluster until it is ready, and time 0 has come. `recorder` may be empty, and gets
  /// each arrival with its stamp before that has any effect. Throws LimitExceeded, as do the rest.
  ServedRun(const scenario::Scenario& scenario, const Terms& terms,
            const scenario::RunOptions& options, std::function<void(const Arrival&)> recorder = {});
  ~ServedRun() { run_.simulation().shut_down(); }

  /// Since time 0.
  Duration now() const { return now_; }
  /// Nothing happens before then, unless something arrives.
  Duration next_due();
  /// The cluster never became ready, or an assertion fired.
  bool broke_down() const { return broke_down_; }
  /// Then it only remains to conclude.
  bool over() const { return broke_down_ || now_ >= scenario_.duration; }

  void advance_to(Duration time);
  std::optional<Refusal> admit(Arrival arrival);
  /// Lets the cluster settle, and judges it. `command_failure` is empty if there was none.
  scenario::RunResult conclude(std::string_view command_failure);

  // For looking, not for steering.

  scenario::SimulatedRun& inside() { return run_; }
  const scenario::Conductor& conductor() const { return conductor_; }
  const Orders& orders() const { return orders_; }
  Lines& lines() { return lines_; }

 private:
  void start(WallTime began);
  void set_clocks_ahead(Duration by);
  void stamp(Arrival& arrival);
  void attempt(const std::function<void()>& part);
  void call_time();
  void warn_of_what_never_came(scenario::RunResult& result) const;

  /// Its `duration` is brought forward if the run is concluded early.
  scenario::Scenario scenario_;
  /// When the faults are due that the file lists, as opposed to those that `chaos` drew.
  std::vector<Duration> listed_faults_;
  scenario::SimulatedRun run_;
  scenario::Conductor conductor_{run_.stage(), run_.cluster()};
  Orders orders_{run_.stage(), conductor_};
  Lines lines_{run_};
  std::function<void(const Arrival&)> recorder_;
  std::optional<std::string> awaited_;
  Duration now_{};
  bool broke_down_ = false;
};

}  // namespace faultline::serve
