#include "scenarios/checks/patience.hpp"

#include <algorithm>
#include <system_error>

#include "scenarios/checks/wording.hpp"

namespace faultline::scenario {
namespace {

/// Whatever moved this recently is slow rather than stuck.
constexpr Duration sign_of_life = 10s;
/// Generous bounds on what start-up asks of the hardware.
constexpr std::int32_t start_up_message_bytes = 16 << 10;
constexpr int exchanges_in_a_timeout = 10;

/// An old session and an old connection time out, and a stalled follower leaves the ISR.
Duration repair_time(const BrokerSettings& broker) {
  return 2 * broker.zookeeper_session_timeout + broker.replica_lag_time_max * 3 / 2 +
         std::max(broker.controller_socket_timeout, broker.replica_socket_timeout);
}

/// A transaction whose producer has gone times out, and the coordinator comes round to aborting it.
Duration abort_time(const Scenario& scenario) {
  Duration longest{};
  for (const ProducerSpec* writer : scenario.writers()) {
    if (!writer->transactional()) continue;
    longest = std::max(longest, writer->settings.transaction_timeout +
                                    scenario.cluster.broker.transactions.abort_check_interval);
  }
  return longest;
}

/// Only the next refresh tells a member of new partitions, or takes it from a stuck follower.
Duration discovery_time(const Scenario& scenario, const GroupSpec& group) {
  const bool needed =
      !scenario.operations.empty() || scenario.cluster.broker.sends_consumers_to_their_rack();
  return needed ? group.settings.metadata_max_age : Duration::zero();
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

Ruling rule_on_reset_policy(const GroupSpec& group) {
  if (group.settings.auto_offset_reset != AutoOffsetReset::none) return std::nullopt;
  return Excuse{fmt::format("group \"{}\" has auto.offset.reset=none", group.name),
                "--set auto.offset.reset=earliest"};
}

/// A fetch that waits its full time is too slow if it brings one batch, or if a commit, a
/// transaction or a pipeline waits less.
Ruling rule_on_waiting_followers(const Scenario& scenario) {
  const BrokerSettings& broker = scenario.cluster.broker;
  const auto gives_up_sooner = [&](const ProducerSpec* writer) {
    const bool persists =
        writer->transactional() || scenario.find_producer(writer->name) == nullptr;
    return persists && writer->settings.request_timeout <= broker.replica_fetch_wait_max;
  };
  const std::int32_t most =
      std::min(broker.replica_fetch_max_bytes, broker.replica_fetch_response_max_bytes);
  const bool harmful = most < broker.replica_fetch_min_bytes ||
                       broker.replica_fetch_wait_max >= broker.groups.offsets_commit_timeout ||
                       std::ranges::any_of(scenario.writers(), gives_up_sooner);
  if (broker.replica_fetch_min_bytes <= 1 || !harmful) return std::nullopt;
  return Excuse{"followers wait for more bytes than they can get in time",
                "--set replica.fetch.min.bytes=1"};
}

Ruling rule_on_short_transactions(const Scenario& scenario, const GroupSpec& pipeline) {
  if (!pipeline.output->transactional()) return std::nullopt;
  const BrokerSettings& broker = scenario.cluster.broker;
  const Duration joining =
      pipeline.settings.session_timeout + broker.groups.group_initial_rebalance_delay;
  if (broker.transactions.transactional_id_expiration <= joining) {
    return Excuse{"a worker's transactional id can expire while it joins its group",
                  "a higher transactional.id.expiration.ms"};
  }
  if (pipeline.process_time <=
      pipeline.output->settings.transaction_timeout / pipeline.settings.max_poll_records)
    return std::nullopt;
  return Excuse{fmt::format("a full poll takes pipeline \"{}\" longer than transaction.timeout.ms",
                            pipeline.name),
                "a lower max.poll.records"};
}

/// A request there and back, with a sync in between.
Duration exchange_time(const ClusterSpec& cluster) {
  const NetworkSpec& network = cluster.network;
  const DiskSpec& disk = cluster.disk;
  Duration latency = std::max(network.latency, network.cross_rack_latency);
  for (const auto& [racks, own] : network.rack_latencies) latency = std::max(latency, own);
  return 2 * (latency + network.jitter) + disk.sync_latency + disk.seek_latency +
         Duration(1s) * start_up_message_bytes / std::min(network.bytes_per_s, disk.bytes_per_s);
}

Duration shortest_timeout(const Scenario& scenario) {
  const BrokerSettings& broker = scenario.cluster.broker;
  const ZooKeeperSettings& zookeeper = scenario.cluster.zookeeper;
  Duration shortest =
      std::min({zookeeper.tick_time * zookeeper.sync_limit, zookeeper.max_session_timeout,
                broker.zookeeper_session_timeout, broker.controller_socket_timeout,
                broker.groups.offsets_commit_timeout});
  const auto consider = [&](const ClientSettings& client) {
    shortest = std::min({shortest, client.request_timeout, client.socket_connection_setup_timeout});
  };
  for (const ProducerSpec* writer : scenario.writers()) consider(writer->settings);
  for (const GroupSpec& group : scenario.groups) consider(group.settings);
  return shortest;
}

}  // namespace

Ruling rule_on_halt(std::string_view reason) {
  const std::string disk_full = std::make_error_code(std::errc::no_space_on_device).message();
  if (reason.find(disk_full) == std::string_view::npos) return std::nullopt;
  return Excuse{"the logs outgrew the disk",
                "a higher cluster.disk.capacity, or a lower retention.bytes"};
}

Ruling rule_on_start_up(const Scenario& scenario, std::string_view last_halt) {
  if (Ruling ruling = rule_on_halt(last_halt)) return ruling;
  for (const GroupSpec& group : scenario.groups) {
    if (Ruling ruling = rule_on_reset_policy(group)) return ruling;
  }
  const BrokerSettings& broker = scenario.cluster.broker;
  if (std::min(broker.socket_request_max_bytes, broker.topic_defaults.max_message_bytes) <
      start_up_message_bytes) {
    return Excuse{"the brokers' size limits leave no room for their own requests and records",
                  "a higher socket.request.max.bytes or message.max.bytes"};
  }
  if (Ruling ruling = rule_on_waiting_followers(scenario)) return ruling;
  const Duration exchange = exchange_time(scenario.cluster);
  const Duration timeout = shortest_timeout(scenario);
  if (exchange * exchanges_in_a_timeout < timeout) return std::nullopt;
  return Excuse{fmt::format("one exchange can take {}, and the shortest time-out is {}",
                            duration_text(exchange), duration_text(timeout)),
                "a faster cluster.network or cluster.disk, or longer time-outs"};
}

Ruling rule_on_slow_repair(const Scenario& scenario) {
  if (Ruling ruling = rule_on_waiting_followers(scenario)) return ruling;
  return rule_on_settle(scenario, repair_time(scenario.cluster.broker));
}

Ruling rule_on_open_sends(const Scenario& scenario, const ProducerSpec& producer) {
  if (Ruling ruling = rule_on_waiting_followers(scenario)) return ruling;
  const ProducerSettings& settings = producer.settings;
  const Duration ending = producer.transactional() ? repair_time(scenario.cluster.broker) : 0s;
  return rule_on_settle(
      scenario, settings.max_block + settings.delivery_timeout + settings.request_timeout + ending);
}

Duration longest_transaction(const BrokerSettings& broker) {
  return broker.transactions.max_timeout + broker.transactions.abort_check_interval +
         repair_time(broker);
}

Ruling rule_on_open_transaction(const Scenario& scenario, Duration written, Duration now) {
  if (now - written < sign_of_life) return still_catching_up(scenario);
  return rule_on_settle(scenario, repair_time(scenario.cluster.broker) + abort_time(scenario));
}

Ruling rule_on_slow_operations(const Scenario& scenario, Duration copied_at, Duration now) {
  if (Ruling ruling = rule_on_slow_replica(scenario, copied_at, now)) return ruling;
  Duration waits = repair_time(scenario.cluster.broker);
  for (const Operation& operation : scenario.operations) {
    waits += operation.cancel_after.value_or(0s);
    if (const GroupSpec* group = scenario.find_group(operation.group))
      waits += group->settings.session_timeout;
    if (operation.kind != OperationKind::rolling_restart) continue;
    waits += (operation.downtime + sign_of_life) * scenario.cluster.all_brokers();
  }
  return rule_on_settle(scenario, waits);
}

Ruling rule_on_slow_replica(const Scenario& scenario, Duration appended_at, Duration now) {
  if (now - appended_at < sign_of_life) return still_catching_up(scenario);
  return rule_on_slow_repair(scenario);
}

Ruling rule_on_slow_group(const Scenario& scenario, const GroupSpec& group, Duration advanced_at,
                          Duration now) {
  const ConsumerSettings& settings = group.settings;
  if (Ruling ruling = rule_on_reset_policy(group)) return ruling;
  if (Ruling ruling = rule_on_waiting_followers(scenario)) return ruling;
  if (group.process_time > settings.max_poll_interval / settings.max_poll_records) {
    const auto fitting =
        std::max<std::int64_t>(1, settings.max_poll_interval / group.process_time / 2);
    return Excuse{
        fmt::format("a full poll takes group \"{}\" longer than max.poll.interval.ms", group.name),
        fmt::format("--set max.poll.records={}", fitting)};
  }
  if (group.output) {
    if (Ruling ruling = rule_on_short_transactions(scenario, group)) return ruling;
  }
  if (now - advanced_at < group.process_time * settings.max_poll_records + sign_of_life) {
    return still_catching_up(scenario);
  }
  return rule_on_settle(scenario,
                        repair_time(scenario.cluster.broker) + settings.request_timeout +
                            settings.session_timeout + settings.max_poll_interval +
                            std::max(abort_time(scenario), discovery_time(scenario, group)));
}

}  // namespace faultline::scenario
