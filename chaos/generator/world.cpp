#include "chaos/generator/world.hpp"

#include "chaos/generator/clients.hpp"
#include "chaos/generator/section.hpp"

namespace faultline::chaos {
namespace {

void draw_time_outs(Section& config) {
  const int tick_ms = draw::one_of({250, 250, 500, 500, 1000});
  config.set("tickTime", tick_ms);
  config.set("zookeeper.session.timeout.ms", tick_ms * draw::one_of({3, 4, 4, 8}));
  config.maybe(40, "syncLimit", {2, 3});
  config.maybe(40, "initLimit", {4, 6});
  config.maybe(85, "replica.lag.time.max.ms", {500, 1000, 1000, 2000, 5000});
  config.maybe(70, "replica.socket.timeout.ms", {1000, 3000});
  config.maybe(70, "controller.socket.timeout.ms", {1000, 3000});
  config.maybe(50, "replica.fetch.backoff.ms", {50, 200});
  config.maybe(70, "controlled.shutdown.retry.backoff.ms", {100, 1000});
  config.maybe(10, "controlled.shutdown.enable", {false});
  config.maybe(5, "connections.max.idle.ms", {2000, 6000});
}

void draw_replication(Section& config) {
  const bool small_fetches = config.maybe(45, "replica.fetch.max.bytes", {1, 1, 1, 2000}) ||
                             config.maybe(10, "replica.fetch.response.max.bytes", {1, 2000});
  // With both, each fetch would wait its full time for one batch.
  if (!small_fetches) config.maybe(15, "replica.fetch.min.bytes", {1000});
  config.maybe(50, "replica.high.watermark.checkpoint.interval.ms", {500, 600'000, 600'000});
  config.maybe(50, "leader.imbalance.check.interval.seconds", {1, 3, 8});
}

void draw_storage(Section& config, const Palette& palette) {
  // Flushing every append is what keeps the promises whatever the power does.
  const bool loses_power =
      palette.has(scenario::FaultKind::power_loss) || palette.plot == Plot::blackout;
  config.maybe(loses_power ? 65 : 15, "log.flush.interval.messages", {1, 1, 1, 1, 7});
  config.maybe(8, "log.flush.interval.ms", {100, 2000});
  config.maybe(40, "log.flush.offset.checkpoint.interval.ms", {500, 3000});
  config.maybe(85, "log.retention.check.interval.ms", {300, 1000, 5000});
  config.maybe(20, "log.index.interval.bytes", {0, 300});
  config.maybe(4, "producer.id.expiration.ms", {5000});
  if (palette.has(scenario::FaultKind::corrupt))
    config.maybe(60, "log.scrub.interval.ms", {500, 3000});
  config.maybe(50, "snapCount", {4, 10, 50});
}

void draw_coordinators(Section& config, int brokers) {
  config.set("offsets.topic.num.partitions", draw::one_of({1, 1, 2}));
  config.set("min.insync.replicas", std::min(brokers, draw::one_of({1, 2, 2})));
  config.set("group.min.session.timeout.ms", 500);
  config.maybe(70, "group.initial.rebalance.delay.ms", {0, 300, 1000});
  config.maybe(30, "offsets.topic.segment.bytes", {1500, 5000});
  config.maybe(30, "offsets.commit.timeout.ms", {700, 1500});
  if (config.maybe(30, "offsets.retention.minutes", {1})) {
    config.set("offsets.retention.check.interval.ms", 2000);
  }
}

Section draw_cluster(Focus focus, const Palette& palette, int brokers, bool has_groups) {
  Section config;
  draw_time_outs(config);
  draw_replication(config);
  draw_storage(config, palette);
  if (has_groups) draw_coordinators(config, brokers);

  Section network;
  network.maybe(35, "latency", {"1ms", "3ms", "8ms"});
  network.maybe(5, "bandwidth", {"2MB/s"});

  Section cluster;
  cluster.set("brokers", brokers);
  cluster.set("zookeepers", palette.zookeepers == 0     ? 1
                            : focus == Focus::zookeeper ? draw::one_of({3, 3, 3, 3, 5})
                                                        : draw::one_of({1, 3, 3}));
  cluster.maybe(35, "behaves_like", {"kafka-4", "kafka-3"});
  cluster.maybe(50, "disk", {"nvme", "hdd"});
  if (draw::percent(10)) cluster.set("racks", std::vector{"east", "west"});
  cluster.set("network", network);
  cluster.set("config", config);
  return cluster;
}

Section draw_topic(Focus focus, int brokers) {
  const int replicas =
      std::min(brokers, draw::weighted<int>({{1, 1}, {5, 2}, {16, 3}, {1, 4}, {1, 5}}));
  Section config;
  config.set("min.insync.replicas", std::min(replicas, draw::one_of({1, 2, 2, 2, 2, 2, 2, 3})));
  config.maybe(55, "segment.bytes", {600, 2000, 10'000});
  config.maybe(10, "segment.ms", {500, 3000});
  if (!config.maybe(12, "retention.bytes", {0, 3000, 20'000})) {
    config.maybe(12, "retention.ms", {300, 2000, 10'000});
  }
  config.maybe(6, "unclean.leader.election.enable", {true});
  config.maybe(10, "message.timestamp.type", {"LogAppendTime"});

  Section topic;
  topic.set("partitions",
            focus == Focus::groups ? draw::one_of({2, 3, 4}) : draw::one_of({1, 1, 2, 3}));
  topic.set("replication_factor", replicas);
  topic.set("config", config);
  return topic;
}

}  // namespace

scenario::JsonNode draw_world(Focus focus, const Palette& palette) {
  const int brokers = focus == Focus::replication
                          ? draw::weighted<int>({{2, 2}, {12, 3}, {5, 4}, {1, 5}})
                          : draw::weighted<int>({{3, 1}, {3, 2}, {6, 3}, {1, 4}});
  const bool has_groups = palette.clients > 0 || draw::percent(45);
  const bool has_admin = draw::percent(focus == Focus::everything ? 60 : 10);
  // The longest outlasts the shortest retention of offsets.
  const Duration duration =
      1s * draw::weighted<int>({{9, 30}, {9, 40}, {4, 50}, {2, 70}, {1, 120}});
  std::vector<const char*> names{"orders"};
  if (draw::percent(15)) names.push_back("payments");

  Section topics;
  for (const char* name : names) topics.set(name, draw_topic(focus, brokers));

  Section world;
  world.set("duration", duration);
  world.set("cluster", draw_cluster(focus, palette, brokers, has_groups || has_admin));
  world.set("topics", topics);
  world.set("producers", draw_producers(names, duration));
  if (has_groups) world.set("groups", draw_groups(focus, names, duration));
  if (has_admin) {
    Section admin;
    admin.set("every", draw::one_of<Duration>({300ms, 1s, 1s, 10s}));
    world.set("admin", admin);
  }
  return world.node();
}

}  // namespace faultline::chaos
