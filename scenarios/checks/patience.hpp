#pragma once

#include "scenarios/checks/finding.hpp"
#include "scenarios/model/scenario.hpp"

/// The contract's terms for liveness: whether the settings explain why a run has not drained.
namespace faultline::scenario {

/// On a node that gave up for this reason.
Ruling rule_on_halt(std::string_view reason);
/// On a run that never reached time 0. `last_halt` is why a node last gave up, if one did.
Ruling rule_on_start_up(const Scenario& scenario, std::string_view last_halt);
/// On partitions and servers: whether `settle` is shorter than the time-outs that a repair takes.
Ruling rule_on_slow_repair(const Scenario& scenario);
Ruling rule_on_open_sends(const Scenario& scenario, const ProducerSpec& producer);
/// For how long a transaction can stay open, whatever time-out its producer chose.
Duration longest_transaction(const BrokerSettings& broker);
/// On one that has been open in a log since `written`.
Ruling rule_on_open_transaction(const Scenario& scenario, Duration written, Duration now);
/// `copied_at` is when a follower last copied something.
Ruling rule_on_slow_operations(const Scenario& scenario, Duration copied_at, Duration now);
/// `advanced_at` is when the group last read something new.
Ruling rule_on_slow_group(const Scenario& scenario, const GroupSpec& group, Duration advanced_at,
                          Duration now);
/// `appended_at` is when a replica that is out of sync last copied something.
Ruling rule_on_slow_replica(const Scenario& scenario, Duration appended_at, Duration now);

}  // namespace faultline::scenario
