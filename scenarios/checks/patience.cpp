#include "scenarios/checks/patience.hpp"

#include <algorithm>

#include "scenarios/checks/wording.hpp"

namespace faultline::scenario {
namespace {

/// Whatever moved this recently is slow rather than stuck.
constexpr Duration sign_of_life = 10s;

/// An old session and an old connection time out, and a stalled follower leaves the ISR.
Duration repair_time(const BrokerSettings& broker) {
  return 2 * broker.zookeeper_session_timeout + broker.replica_lag_time_max * 3 / 2 +
         std::max(broker.controller_socket_timeout, broker.replica_socket_timeout);
}

std::string settle_for(Duration time) {
  return fmt::format("--set settle={}m", std::chrono::ceil<std::chrono::minutes>(time).count());
}

Ruling rule_on_settle(const Scenario& scenario, Duration needed) {
  if (scenario.settle >= needed) return std::nullopt;
  return Excuse{fmt::format("settle is {}, and the time-outs can add up to {}",
                            duration_text(scenario.settle), duration_text(needed)),
                settle_for(needed)};
}

Excuse still_catching_up(const Scenario& scenario) {
  return {fmt::format("it was still catching up when settle ran out, after {}",
                      duration_text(scenario.settle)),
          "a longer settle"};
}

}  // namespace

Ruling rule_on_slow_repair(const Scenario& scenario) {
  return rule_on_settle(scenario, repair_time(scenario.cluster.broker));
}

Ruling rule_on_open_sends(const Scenario& scenario, const ProducerSpec& producer) {
  const ProducerSettings& settings = producer.settings;
  return rule_on_settle(scenario,
                        settings.max_block + settings.delivery_timeout + settings.request_timeout);
}

Ruling rule_on_slow_replica(const Scenario& scenario, Duration appended_at, Duration now) {
  if (now - appended_at < sign_of_life) return still_catching_up(scenario);
  return rule_on_slow_repair(scenario);
}

Ruling rule_on_slow_group(const Scenario& scenario, const GroupSpec& group, Duration advanced_at,
                          Duration now) {
  const ConsumerSettings& settings = group.settings;
  if (settings.auto_offset_reset == AutoOffsetReset::none) {
    return Excuse{fmt::format("group \"{}\" has auto.offset.reset=none", group.name),
                  "--set auto.offset.reset=earliest"};
  }
  if (group.process_time > settings.max_poll_interval / settings.max_poll_records) {
    const auto fitting =
        std::max<std::int64_t>(1, settings.max_poll_interval / group.process_time / 2);
    return Excuse{
        fmt::format("a full poll takes group \"{}\" longer than max.poll.interval.ms", group.name),
        fmt::format("--set max.poll.records={}", fitting)};
  }
  if (now - advanced_at < group.process_time * settings.max_poll_records + sign_of_life) {
    return still_catching_up(scenario);
  }
  return rule_on_settle(scenario, repair_time(scenario.cluster.broker) + settings.request_timeout +
                                      settings.session_timeout + settings.max_poll_interval);
}

}  // namespace faultline::scenario
