#include "core/settings/consumer_settings.hpp"

#include <algorithm>

#include "core/settings/declaration.hpp"

namespace faultline {
namespace settings {
namespace {

constexpr Named<AutoOffsetReset> reset_policies[] = {
    {"earliest", AutoOffsetReset::earliest},
    {"latest", AutoOffsetReset::latest},
    {"none", AutoOffsetReset::none},
    // librdkafka's words for the same.
    {"smallest", AutoOffsetReset::earliest},
    {"beginning", AutoOffsetReset::earliest},
    {"largest", AutoOffsetReset::latest},
    {"end", AutoOffsetReset::latest},
    {"error", AutoOffsetReset::none},
};

constexpr Named<IsolationLevel> isolation_levels[] = {
    {"read_uncommitted", IsolationLevel::read_uncommitted},
    {"read_committed", IsolationLevel::read_committed},
};

constexpr Named<AssignmentStrategy> strategy_names[] = {
    {"range", AssignmentStrategy::range},
    {"roundrobin", AssignmentStrategy::round_robin},
    {"cooperative-sticky", AssignmentStrategy::cooperative_sticky},
    {"round-robin", AssignmentStrategy::round_robin},
    {"RangeAssignor", AssignmentStrategy::range},
    {"RoundRobinAssignor", AssignmentStrategy::round_robin},
    {"CooperativeStickyAssignor", AssignmentStrategy::cooperative_sticky},
};

/// A list of the protocol's names, or of the Java client's classes.
Setting strategies(std::string_view name, std::vector<AssignmentStrategy>& field) {
  const auto assign = [&field](std::string_view text) -> Problem {
    constexpr std::string_view package = "org.apache.kafka.clients.consumer.";
    field.clear();
    for (std::string_view word : split(text, ',')) {
      if (word.starts_with(package)) word.remove_prefix(package.size());
      AssignmentStrategy strategy{};
      if (Problem problem = choice({}, strategy, strategy_names).assign(word)) return problem;
      if (std::ranges::find(field, strategy) == field.end()) field.push_back(strategy);
    }
    return field.empty() ? Problem("expected at least one strategy") : std::nullopt;
  };
  const auto print = [&field] {
    std::string list;
    for (const AssignmentStrategy strategy : field) {
      list.append(list.empty() ? "" : ",").append(name_in(strategy_names, strategy));
    }
    return list;
  };
  return {name, assign, print};
}

ConsumerSettings librdkafka_consumer() {
  ConsumerSettings consumer;
  use_librdkafka_defaults(consumer);
  consumer.request_timeout = 1min;
  consumer.partition_assignment_strategy = {AssignmentStrategy::range,
                                            AssignmentStrategy::round_robin};
  consumer.check_crcs = false;
  consumer.isolation_level = IsolationLevel::read_committed;
  consumer.allow_auto_create_topics = false;
  return consumer;
}

}  // namespace

Settings declare(ConsumerSettings& consumer, ClientDefaults library) {
  Settings all = declare_shared(consumer, library);
  if (library == ClientDefaults::librdkafka) {
    const Settings synonyms = {
        synonym(period("socket.timeout.ms", consumer.request_timeout, {.min = 10})),
        synonym(period("fetch.wait.max.ms", consumer.fetch_max_wait)),
        synonym(number("fetch.message.max.bytes", consumer.max_partition_fetch_bytes, 1)),
    };
    append(all, synonyms);
  }
  const Settings in_both_libraries = {
      words("group.id", consumer.group_id),
      words("group.instance.id", consumer.group_instance_id),
      strategies("partition.assignment.strategy", consumer.partition_assignment_strategy),
      period("session.timeout.ms", consumer.session_timeout, {.min = 1}),
      period("heartbeat.interval.ms", consumer.heartbeat_interval, {.min = 1}),
      period("max.poll.interval.ms", consumer.max_poll_interval, {.min = 1}),
      number("max.poll.records", consumer.max_poll_records, 1),
      choice("auto.offset.reset", consumer.auto_offset_reset, reset_policies),
      flag("enable.auto.commit", consumer.enable_auto_commit),
      period("auto.commit.interval.ms", consumer.auto_commit_interval),
      number("fetch.min.bytes", consumer.fetch_min_bytes, 0),
      number("fetch.max.bytes", consumer.fetch_max_bytes, 0),
      period("fetch.max.wait.ms", consumer.fetch_max_wait),
      number("max.partition.fetch.bytes", consumer.max_partition_fetch_bytes, 0),
      flag("check.crcs", consumer.check_crcs),
      choice("isolation.level", consumer.isolation_level, isolation_levels),
      flag("allow.auto.create.topics", consumer.allow_auto_create_topics),
      period("default.api.timeout.ms", consumer.default_api_timeout),
  };
  append(all, in_both_libraries);
  return all;
}

}  // namespace settings

Result<ConsumerSettings, SettingError> parse_consumer_settings(const Properties& properties,
                                                               ClientDefaults defaults) {
  using namespace settings;
  auto consumer = defaults == ClientDefaults::java ? ConsumerSettings() : librdkafka_consumer();
  const Settings declared = declare(consumer, defaults);
  if (auto error = assign_all(declared, properties, SettingOwner::consumer)) return *error;
  if (consumer.heartbeat_interval >= consumer.session_timeout) {
    return SettingError{"heartbeat.interval.ms",
                        fmt::format("must be below session.timeout.ms, which is {}",
                                    to_millis(consumer.session_timeout))};
  }
  reconcile_backoffs(consumer, properties, defaults);
  return consumer;
}

Properties describe(const ConsumerSettings& settings) {
  ConsumerSettings consumer = settings;
  return settings::print_all(settings::declare(consumer, ClientDefaults::java));
}

}  // namespace faultline
