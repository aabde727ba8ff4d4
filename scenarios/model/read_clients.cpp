#include <algorithm>

#include "scenarios/model/client_keys.hpp"
#include "scenarios/model/limits.hpp"
#include "scenarios/model/rate_curve.hpp"
#include "scenarios/model/read_offer.hpp"

namespace faultline::scenario {
namespace {

void read_records(const Input& input, ProducerSpec& producer) {
  if (const auto size = input.find("size")) read_sizes(*size, producer);
  if (const auto rate = input.find("rate")) read_rates(*rate, producer);
  if (const auto arrivals = input.find("arrivals")) read_arrivals(*arrivals, producer);
  if (const auto keys = input.find("keys")) producer.keys = keys->count(0, INT32_MAX);
  if (const auto skew = input.find("key_skew")) {
    producer.key_skew = skew->number(0, 10);
    if (producer.key_skew > 0 && producer.keys == 0) skew->refuse(R"(needs "keys" above 0)");
  }
  if (const auto share = input.find("compressibility")) {
    producer.compressibility = share->number(0, 1);
  }
  if (const auto share = input.find("tombstones")) {
    producer.tombstones = share->number(0, 1);
    if (producer.tombstones > 0 && producer.keys == 0) share->refuse(R"(needs "keys" above 0)");
  }
}

void read_transactions(const Input& input, ProducerSpec& producer) {
  const auto every = input.find("commit_every");
  const auto aborts = input.find("aborts");
  if (every) producer.commit_every = every->duration();
  if (aborts) producer.aborts = aborts->number(0, 1);
  if ((every || aborts) && !producer.transactional()) {
    (every ? every : aborts)->warn("ignored, since the producer has no transactional.id");
  }
}

void read_schedule(const Input& input, const Scenario& scenario, ProducerSpec& producer) {
  producer.start = read_start(input, scenario, "the producer never sends");
  if (const auto stop = input.find("stop")) {
    producer.stop = stop->duration();
    if (producer.stop <= producer.start) stop->expected("a time after the producer's start");
  }
  if (input.find("active") || input.find("idle")) {
    producer.spells = {input.required("active").duration(limits::shortest_interval),
                       input.required("idle").duration()};
  }
  producer.restart_every = read_interval(input, "restart_every");
}

ProducerSpec read_producer(const Input& input, const Scenario& scenario) {
  ProducerSpec producer{.name = read_client_name(input)};
  input.allow_keys({"topic",  "count",    "rate",       "arrivals",        "size",
                    "keys",   "key_skew", "tombstones", "compressibility", "start",
                    "stop",   "active",   "idle",       "restart_every",   "commit_every",
                    "aborts", "rack",     "defaults",   "config",          "config_file"});
  const auto topic = find_topic_key(input, "topic", scenario);
  producer.topic = topic ? read_topic_reference(*topic, scenario) : scenario.topics.front().name;
  if (const auto count = input.find("count")) producer.count = count->count(1, limits::clients);
  read_records(input, producer);
  read_schedule(input, scenario, producer);
  producer.rack = read_rack(input, scenario.cluster);

  const Config config(input, {SettingOwner::producer}, read_library(input));
  producer.settings =
      writer_settings(config, config.properties(SettingOwner::producer), input, scenario);
  read_transactions(input, producer);
  return producer;
}

/// Exact for a given rate. A producer at "max" is reckoned at what its link carries, up to a rate
/// that a client reaches with ease.
double records_offered(const ProducerSpec& producer, const Scenario& scenario) {
  constexpr double easy_records_per_s = 100'000;
  const double link = static_cast<double>(scenario.cluster.network.bytes_per_s) /
                      std::max(mean_size(producer), 1.0);
  const Duration active =
      producer.spells.active_within(std::min(producer.stop, scenario.duration) - producer.start);
  if (producer.records_per_s) return RateCurve(producer).records_by(active) * producer.count;
  return std::min(link, easy_records_per_s) * producer.count * to_seconds(active);
}

GroupSpec read_group(const Input& input, const Scenario& scenario) {
  GroupSpec group{.name = read_client_name(input)};
  input.allow_keys({"topics", "consumers", "process_time", "start", "restart_every",
                    "check_lag_every", "rack", "defaults", "config", "config_file"});
  const auto topics = find_topic_key(input, "topics", scenario);
  group.topics =
      topics ? read_subscription(*topics, scenario) : std::vector{scenario.topics[0].name};
  read_members(input, "consumers", scenario, group);
  group.check_lag_every = read_interval(input, "check_lag_every");
  const Config config(input, {SettingOwner::consumer}, read_library(input));
  group.settings =
      member_settings(config, config.properties(SettingOwner::consumer), input, scenario);
  return group;
}

}  // namespace

void read_producers(const Input& input, Scenario& scenario) {
  std::int32_t clients = 0;
  double records = 0;
  for (const Input& member : input.members()) {
    const ProducerSpec& producer = scenario.producers.emplace_back(read_producer(member, scenario));
    limit_clients(member, clients += producer.count);
    records += records_offered(producer, scenario);
    if (!scenario.served && records > static_cast<double>(limits::records)) {
      member.section("rate").refuse(
          fmt::format("takes the run to about {:.0f} records, over the limit of {}; lower the "
                      "rate, the count or the duration",
                      records, limits::records));
    }
  }
}

void read_groups(const Input& input, Scenario& scenario) {
  std::int32_t clients = scenario.clients();
  for (const Input& member : input.members()) {
    limit_clients(member,
                  clients += scenario.groups.emplace_back(read_group(member, scenario)).consumers);
  }
}

}  // namespace faultline::scenario
