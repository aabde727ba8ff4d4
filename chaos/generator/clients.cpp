#include "chaos/generator/clients.hpp"

namespace faultline::chaos {
namespace {

void draw_connections(Section& config) {
  config.maybe(55, "metadata.max.age.ms", {500, 2000, 5000});
  config.maybe(60, "socket.connection.setup.timeout.ms", {500, 2000});
  config.maybe(4, "connections.max.idle.ms", {1500});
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
  config.maybe(60, "linger.ms", {0, 100, 100, 250});
  config.maybe(25, "batch.size", {0, 300});
  config.maybe(25, "compression.type", {"gzip", "snappy", "lz4", "zstd"});
  if (config.maybe(70, "request.timeout.ms", {500, 1500, 4000})) {
    config.maybe(50, "delivery.timeout.ms", {4500, 10'000});
  }
  if (config.maybe(5, "buffer.memory", {20'000})) config.maybe(50, "max.block.ms", {500});
  return config;
}

Section draw_producer(const char* topic, std::int64_t records, Duration duration) {
  const int count = draw::one_of({1, 1, 2});
  Section producer;
  producer.set("topic", topic);
  producer.set("count", count);
  producer.set("rate", 1 + records * 1s / duration / count);
  producer.maybe(70, "size", {0, 10, 10, 300});
  producer.maybe(50, "keys", {1, 8});
  producer.maybe(10, "restart_every", {3s, 9s});
  if (producer.maybe(25, "active", {1s, 3s, 8s})) producer.set("idle", draw::time(1s, 6s));
  producer.set("config", draw_producer_config());
  return producer;
}

Section draw_consumer_config(const char* group) {
  Section config;
  draw_connections(config);
  const int session_ms = draw::one_of({1500, 1500, 3000, 6000});
  config.set("session.timeout.ms", session_ms);
  config.set("heartbeat.interval.ms", session_ms / 3);
  config.maybe(80, "max.poll.interval.ms", {3000, 8000, 20'000});
  config.maybe(50, "request.timeout.ms", {2000, 5000});
  config.maybe(20, "default.api.timeout.ms", {3000});
  config.maybe(70, "partition.assignment.strategy",
               {"roundrobin", "cooperative-sticky", "cooperative-sticky"});
  if (!config.maybe(25, "enable.auto.commit", {false})) {
    config.maybe(85, "auto.commit.interval.ms", {300, 1000});
  }
  config.maybe(20, "group.instance.id", {group});
  config.maybe(12, "auto.offset.reset", {"latest"});
  config.maybe(25, "max.poll.records", {3, 20});
  // With both, each fetch would wait its full time for one batch.
  if (!config.maybe(15, "max.partition.fetch.bytes", {1, 500}))
    config.maybe(60, "fetch.min.bytes", {2000});
  return config;
}

Section draw_group(Focus focus, const char* name, const std::vector<const char*>& topics,
                   Duration duration) {
  const bool in_focus = focus == Focus::groups;
  Section group;
  group.set("topics", topics);
  group.set("consumers", in_focus ? draw::one_of({2, 2, 2, 3, 4}) : draw::one_of({1, 1, 2}));
  group.maybe(20, "process_time", {1ms, 5ms});
  if (draw::percent(in_focus ? 35 : 15)) group.set("start", draw::time(1s, duration * 3 / 4));
  group.maybe(in_focus ? 15 : 5, "restart_every", {5s, 12s});
  group.maybe(in_focus ? 10 : 50, "check_lag_every", {100ms, 300ms});
  group.set("config", draw_consumer_config(name));
  return group;
}

}  // namespace

Section draw_producers(const std::vector<const char*>& topics, Duration duration) {
  const std::int64_t records = draw::one_of({550, 550, 700, 700, 1500}) / std::ssize(topics);
  Section producers;
  for (const char* topic : topics) {
    producers.set(fmt::format("{}-app", topic), draw_producer(topic, records, duration));
  }
  return producers;
}

Section draw_groups(Focus focus, const std::vector<const char*>& topics, Duration duration) {
  Section groups;
  groups.set("billing", draw_group(focus, "billing", topics, duration));
  if (draw::percent(10)) groups.set("audit", draw_group(focus, "audit", topics, duration));
  return groups;
}

}  // namespace faultline::chaos
