#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/runtime/runtime.hpp"
#include "scenarios/model/scenario.hpp"
#include "scenarios/workload/history.hpp"

namespace faultline::scenario {

/// One life of one instance of a scenario's producer, group or pipeline.
struct Launch {
  /// Both count from 1: the history calls the second life of the first instance "app-1.2".
  std::int32_t instance = 1;
  std::int32_t life = 1;
  std::vector<Endpoint> bootstrap_servers;
  std::string rack;
  /// Then there are no leaders to learn of before time 0.
  bool writes_to_late_topic = false;
  /// Optional. Runs once, on the application's loop, when it has become ready().
  std::function<void()> on_ready;

  /// "app-1" and "app-1.2", for the producer or group "app".
  std::string instance_name(std::string_view of) const {
    return fmt::format("{}-{}", of, instance);
  }
  std::string life_name(std::string_view of) const {
    return fmt::format("{}.{}", instance_name(of), life);
  }

  /// A spec's settings, completed for this instance.
  template <std::derived_from<ClientSettings> Settings>
  Settings complete(Settings settings, std::string_view of) const {
    settings.bootstrap_servers = bootstrap_servers;
    if (settings.client_id.empty()) settings.client_id = instance_name(of);
    if (settings.client_rack.empty()) settings.client_rack = rack;
    return settings;
  }
};

/// What a client's process runs. From its construction it prepares, and from go() it works.
///
/// stop() closes it as a careful application would, and then exits the process: a producer offers
/// no more and flushes, and a consumer commits what it has processed and leaves its group. That is
/// also how a runner carries out `restart_every`. An application whose client fails for good, such
/// as a static member or a transactional producer that was fenced, exits with ExitStatus::failed.
///
/// Call go(), stop() and set_stalled() on the application's own loop. The getters are safe from
/// anywhere.
class Application : public Service {
 public:
  /// A producer holds its id and knows every leader. A consumer has its assignment and positions
  /// and is not rebalancing, unless its group has a later `start`: then it has nothing to prepare.
  virtual bool ready() const = 0;

  /// Time 0 has come, `elapsed` ago: a later life gets this call as soon as it is built. The
  /// application keeps to its `start` and `stop` by its own clock. Later calls do nothing.
  virtual void go(Duration elapsed) = 0;

  /// A producer has offered all that it will, and knows the outcome of each record. A consumer has
  /// processed all that it has polled; whether its group has drained is for the checks to say.
  virtual bool idle() const = 0;

  /// While stalled, a consumer's application does not poll, wherever its group is in a rebalance.
  /// Its client goes on with heartbeats until max.poll.interval.ms is up. A producer ignores this.
  virtual void set_stalled(bool /*stalled*/) {}
};

/// `spec` and `history` outlive the application. A producer offers records until its `stop` or
/// `duration`, whichever is first, and then works off those that were due by then. A consumer whose
/// group has an `output` is a pipeline's worker.
std::unique_ptr<Application> start_producer(Runtime& runtime, const ProducerSpec& spec,
                                            Duration duration, Launch launch, History& history);
std::unique_ptr<Application> start_consumer(Runtime& runtime, const GroupSpec& spec, Launch launch,
                                            History& history);

}  // namespace faultline::scenario
