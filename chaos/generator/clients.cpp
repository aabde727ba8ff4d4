#include "chaos/generator/clients.hpp"

namespace faultline::chaos {
namespace {

void draw_connections(Section& config) {
  config.maybe(55, "metadata.max.age.ms", {500, 2000, 5000});
  config.maybe(60, "socket.connection.setup.timeout.ms", {500, 2000});
  config.maybe(4, "connections.max.idle.ms", {1500});
}

void draw_batches(Section& config) {
  config.maybe(60, "linger.ms", {0, 100, 100, 250});
  config.maybe(25, "batch.size", {0, 300});
  config.maybe(25, "compression.type", {"gzip", "snappy", "lz4", "zstd"});
}

void draw_transactional_writing(Section& config) {
  draw_batches(config);
  config.set("transaction.timeout.ms", draw::one_of({2000, 5000, 5000, 12'000}));
  config.maybe(50, "max.block.ms", {1000, 5000});
  const int request_ms = draw::one_of({500, 500, 1500});
  config.set("request.timeout.ms", request_ms);
  config.maybe(75, "delivery.timeout.ms", {request_ms + 500, request_ms + 500, 5000});
}

Section draw_transactional_config(const char* id) {
  Section config;
  draw_connections(config);
  config.set("transactional.id", id);
  draw_transactional_writing(config);
  return config;
}

Section draw_producer_config() {
  Section config;
  draw_connections(config);
  const bool weak = config.maybe(30, "acks", {1, 1, 1, 1, 1, 0});
  if (weak || config.maybe(18, "enable.idempotence", {false})) {
    config.maybe(55, "max.in.flight.requests.per.connection", {1});
    config.maybe(8, "retries", {0, 2});
  } else {
    config.maybe(15, "max.in.flight.requests.per.connection", {1, 2});
  }
  draw_batches(config);
  if (config.maybe(70, "request.timeout.ms", {500, 1500, 4000})) {
    config.maybe(50, "delivery.timeout.ms", {4500, 10'000});
  }
  if (config.maybe(5, "buffer.memory", {20'000})) config.maybe(50, "max.block.ms", {500});
  return config;
}

Section draw_producer(const Features& features, const char* topic, std::int64_t records,
                      Duration duration) {
  const int count = draw::one_of({1, 1, 2});
  Section producer;
  producer.set("topic", topic);
  producer.set("count", count);
  producer.set("rate", 1 + records * 1s / duration / count);
  producer.maybe(70, "size", {0, 10, 10, 300});
  // An operation can turn compaction on, and a compacted topic refuses records without keys.
  if (producer.maybe(features.compaction ? 100 : 50, "keys", {1, 8, 8, 40}) &&
      features.compaction) {
    producer.maybe(60, "tombstones", {0.1, 0.4});
  }
  producer.maybe(10, "restart_every", {3s, 9s});
  if (producer.maybe(25, "active", {1s, 3s, 8s})) producer.set("idle", draw::time(1s, 6s));
  if (!features.transactional_producers) {
    producer.set("config", draw_producer_config());
    return producer;
  }
  producer.set("commit_every", draw::one_of<Duration>({200ms, 500ms, 1s}));
  producer.maybe(70, "aborts", {0.1, 0.3});
  producer.set("config", draw_transactional_config(topic));
  return producer;
}

/// What suits a pipeline's workers too.
Section draw_member_config(const Features& features, const char* group) {
  Section config;
  draw_connections(config);
  // With the default, a run would idle for minutes until the group learns of a change.
  if (features.operations || features.nearest_follower)
    config.set("metadata.max.age.ms", draw::one_of({1000, 5000}));
  const int session_ms = draw::one_of({1500, 1500, 3000, 6000});
  config.set("session.timeout.ms", session_ms);
  config.set("heartbeat.interval.ms", session_ms / 3);
  config.maybe(80, "max.poll.interval.ms", {3000, 8000, 20'000});
  config.maybe(50, "request.timeout.ms", {2000, 5000});
  config.maybe(20, "default.api.timeout.ms", {3000});
  config.maybe(70, "partition.assignment.strategy",
               {"roundrobin", "cooperative-sticky", "cooperative-sticky"});
  config.maybe(20, "group.instance.id", {group});
  config.maybe(12, "auto.offset.reset", {"latest"});
  config.maybe(25, "max.poll.records", {3, 20});
  // With both, each fetch would wait its full time for one batch.
  if (!config.maybe(15, "max.partition.fetch.bytes", {1, 500}))
    config.maybe(60, "fetch.min.bytes", {2000});
  return config;
}

Section draw_consumer_config(const Features& features, const char* group) {
  Section config = draw_member_config(features, group);
  if (!config.maybe(25, "enable.auto.commit", {false})) {
    config.maybe(85, "auto.commit.interval.ms", {300, 1000});
  }
  if (features.transactional_producers || features.pipeline)
    config.maybe(85, "isolation.level", {"read_committed"});
  return config;
}

Section draw_group(Focus focus, const Features& features, const char* name,
                   const std::vector<const char*>& topics, Duration duration) {
  const bool in_focus = focus == Focus::groups;
  Section group;
  group.set("topics", topics);
  group.set("consumers", in_focus ? draw::one_of({2, 2, 2, 3, 4}) : draw::one_of({1, 1, 2}));
  group.maybe(20, "process_time", {1ms, 5ms});
  if (draw::percent(in_focus ? 35 : 15)) group.set("start", draw::time(1s, duration * 3 / 4));
  group.maybe(in_focus ? 15 : 5, "restart_every", {5s, 12s});
  group.maybe(in_focus ? 10 : 50, "check_lag_every", {100ms, 300ms});
  group.set("config", draw_consumer_config(features, name));
  return group;
}

}  // namespace

Section draw_producers(const Features& features, const std::vector<const char*>& topics,
                       Duration duration) {
  const std::int64_t records = draw::one_of({550, 550, 700, 700, 1500}) / std::ssize(topics);
  Section producers;
  for (const char* topic : topics) {
    producers.set(fmt::format("{}-app", topic), draw_producer(features, topic, records, duration));
  }
  return producers;
}

void draw_unevenness(scenario::JsonNode& producers) {
  for (scenario::JsonNode& producer : producers.children) {
    if (!draw::percent(10)) continue;
    producer.set("arrivals", scenario::json_string("poisson"));
    if (producer.find("keys") != nullptr) producer.set("key_skew", scenario::json_number(1.2));
    if (draw::percent(50)) {
      Section sizes;
      sizes.set("min", 0);
      sizes.set("max", 300);
      producer.set("size", sizes.node());
    }
    if (draw::percent(50)) {
      Section ramp;
      ramp.set("at", Duration::zero());
      ramp.set("over", draw::time(1s, 5s));
      ramp.set("rate", producer.member("rate"));
      producer.set("rate", {.type = scenario::JsonNode::Type::list, .children = {ramp.node()}});
    }
  }
}

Section draw_groups(Focus focus, const Features& features, const std::vector<const char*>& topics,
                    Duration duration) {
  Section groups;
  groups.set("billing", draw_group(focus, features, "billing", topics, duration));
  if (draw::percent(10))
    groups.set("audit", draw_group(focus, features, "audit", topics, duration));
  return groups;
}

Section draw_pipelines(const Features& features, const std::vector<const char*>& from,
                       const char* to) {
  const bool exactly_once = draw::percent(90);
  Section config = draw_member_config(features, "invoicing");
  exactly_once ? draw_transactional_writing(config) : draw_batches(config);

  Section pipeline;
  pipeline.set("from", from);
  pipeline.set("to", to);
  pipeline.set("workers", draw::one_of({1, 2, 2, 3}));
  pipeline.set("exactly_once", exactly_once);
  pipeline.set("commit_every", draw::one_of<Duration>({300ms, 600ms, 1s}));
  pipeline.set("size", 10);
  pipeline.maybe(50, "process_time", {1ms, 3ms});
  pipeline.maybe(15, "restart_every", {5s, 12s});
  pipeline.set("config", config);
  Section pipelines;
  pipelines.set("invoicing", pipeline);
  return pipelines;
}

}  // namespace faultline::chaos
