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

void draw_replication(Section& config, const Features& features) {
  const bool small_fetches = config.maybe(45, "replica.fetch.max.bytes", {1, 1, 1, 2000}) ||
                             config.maybe(10, "replica.fetch.response.max.bytes", {1, 2000});
  // With both, each fetch would wait its full time for one batch.
  if (!small_fetches && config.maybe(15, "replica.fetch.min.bytes", {1000}) &&
      (features.pipeline || features.transactional_producers)) {
    config.set("replica.fetch.wait.max.ms", 100);
  }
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

void draw_transactions(Section& config, const Features& features, int brokers) {
  config.set("transaction.state.log.num.partitions", draw::one_of({1, 1, 2}));
  config.set("transaction.state.log.min.isr", std::min(brokers, draw::one_of({1, 2, 2, 2})));
  config.maybe(90, "transaction.abort.timed.out.transaction.cleanup.interval.ms", {200, 1000});
  config.maybe(50, "transaction.state.log.segment.bytes", {1500, 5000});
  if (config.maybe(10, "transactional.id.expiration.ms", {features.pipeline ? 10'000 : 2000})) {
    config.set("transaction.remove.expired.transaction.cleanup.interval.ms", 1000);
  }
}

void draw_cleaner(Section& config, const Features& features) {
  // The internal topics are compacted in any case.
  if (!config.maybe(features.compaction ? 95 : 50, "log.cleaner.backoff.ms", {100, 500, 2000}))
    return;
  config.maybe(30, "log.cleaner.io.buffer.size", {1, 1000});
  config.maybe(15, "log.cleaner.dedupe.buffer.size", {200, 2000});
  config.maybe(50, "log.cleaner.min.cleanable.ratio", {0.0, 0.1});
  config.maybe(40, "log.cleaner.delete.retention.ms", {1000, 5000, 15'000});
}

void draw_regions(Section& cluster, Section& network, Section& config, const Features& features) {
  if (!features.nearest_follower && !draw::percent(8)) return;
  cluster.set("racks", std::vector{"east", "west"});
  Section from_east;
  from_east.maybe(50, "west", {"5ms", "20ms"});
  Section latencies;
  latencies.set("east", from_east);
  network.set("rack_latency", latencies);
  if (features.nearest_follower) config.set("replica.selector.class", "RackAwareReplicaSelector");
}

Section draw_cluster(Focus focus, const Palette& palette, int brokers, bool has_groups) {
  Section config;
  draw_time_outs(config);
  draw_replication(config, palette.features);
  draw_storage(config, palette);
  const Features& features = palette.features;
  draw_cleaner(config, features);
  if (has_groups || features.pipeline) draw_coordinators(config, brokers);
  if (features.pipeline || features.transactional_producers)
    draw_transactions(config, features, brokers);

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
  draw_regions(cluster, network, config, features);
  cluster.set("network", network);
  cluster.set("config", config);
  return cluster;
}

Section draw_topic(Focus focus, const Features& features, int brokers) {
  const int replicas =
      std::min(brokers, draw::weighted<int>({{1, 1}, {5, 2}, {16, 3}, {1, 4}, {1, 5}}));
  Section config;
  config.set("min.insync.replicas", std::min(replicas, draw::one_of({1, 2, 2, 2, 2, 2, 2, 3})));
  const bool compacts =
      features.compaction &&
      config.maybe(85, "cleanup.policy", {"compact", "compact", "compact,delete"});
  if (compacts && !config.maybe(15, "min.compaction.lag.ms", {3000})) {
    config.maybe(20, "max.compaction.lag.ms", {1000, 4000});
  }
  config.maybe(compacts ? 90 : 55, "segment.bytes", {600, 2000, compacts ? 2000 : 10'000});
  config.maybe(10, "segment.ms", {500, 3000});
  if (!config.maybe(12, "retention.bytes", {0, 3000, 20'000})) {
    config.maybe(12, "retention.ms", {300, 2000, 10'000});
  }
  config.maybe(6, "unclean.leader.election.enable", {true});
  config.maybe(10, "message.timestamp.type", {"LogAppendTime"});

  Section topic;
  topic.set("partitions", focus == Focus::groups || focus == Focus::transactions
                              ? draw::one_of({2, 2, 3, 4})
                              : draw::one_of({1, 1, 2, 3}));
  topic.set("replication_factor", replicas);
  topic.set("config", config);
  return topic;
}

}  // namespace

scenario::JsonNode draw_world(Focus focus, const Palette& palette) {
  const Features& features = palette.features;
  const int brokers = focus == Focus::operations ? draw::one_of({3, 4, 4, 5})
                      : focus == Focus::replication
                          ? draw::weighted<int>({{2, 2}, {12, 3}, {5, 4}, {1, 5}})
                          : draw::weighted<int>({{3, 1}, {3, 2}, {6, 3}, {1, 4}});
  const bool has_groups = palette.clients > 0 || features.nearest_follower || draw::percent(45);
  const bool has_admin = draw::percent(focus == Focus::everything ? 60 : 10);
  // The longest outlasts the shortest retention of offsets.
  const Duration duration =
      1s * draw::weighted<int>({{9, 30}, {9, 40}, {4, 50}, {2, 70}, {1, 120}});
  std::vector<const char*> names{"orders"};
  if (draw::percent(focus == Focus::operations ? 40 : 15)) names.push_back("payments");

  Section topics;
  std::vector<const char*> all_names = names;
  if (features.pipeline) all_names.push_back("receipts");
  for (const char* name : all_names) topics.set(name, draw_topic(focus, features, brokers));

  Section world;
  world.set("duration", duration);
  world.set("cluster", draw_cluster(focus, palette, brokers, has_groups || has_admin));
  world.set("topics", topics);
  world.set("producers", draw_producers(features, names, duration));
  if (has_groups) world.set("groups", draw_groups(focus, features, all_names, duration));
  if (features.pipeline) world.set("pipelines", draw_pipelines(features, names, all_names.back()));
  if (has_admin) {
    Section admin;
    admin.set("every", draw::one_of<Duration>({300ms, 1s, 1s, 10s}));
    world.set("admin", admin);
  }
  return world.node();
}

}  // namespace faultline::chaos
