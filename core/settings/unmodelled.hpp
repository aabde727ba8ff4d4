#pragma once

#include <string_view>

#include "core/settings/description.hpp"

// Real settings that have no declaration here, separated by spaces. An entry that ends in a dot
// stands for every name that begins with it.

namespace faultline::settings::unmodelled {

inline constexpr std::string_view broker_identity =
    "broker.id node.id broker.rack log.dir log.dirs listeners advertised.listeners "
    "inter.broker.listener.name listener.security.protocol.map zookeeper.connect host.name port "
    "advertised.host.name advertised.port";

inline constexpr std::string_view zookeeper_identity =
    "dataDir dataLogDir clientPort clientPortAddress server.";

inline constexpr std::string_view client_identity = "bootstrap.servers metadata.broker.list";

inline constexpr std::string_view broker =
    "add.partitions.to.txn. alter.config.policy.class.name alter.log.dirs.replication.quota. "
    "authorizer.class.name allow.everyone.if.no.acl.found auto.include.jmx.reporter "
    "background.threads broker.heartbeat.interval.ms broker.id.generation.enable "
    "broker.session.timeout.ms client.quota. compression.type compression.gzip.level "
    "compression.lz4.level compression.zstd.level connection.failed.authentication.delay.ms "
    "connections.max.reauth.ms control.plane.listener.name controller.listener.names "
    "controller.performance. eligible.leader.replicas.enable internal.metadata. "
    "server.max.startup.time.ms unstable.feature.versions.enable "
    "controller.quorum. controller.quota. create.topic.policy.class.name delegation.token. "
    "delete.records.purgatory.purge.interval.requests early.start.listeners "
    "fetch.purgatory.purge.interval.requests group.consumer. "
    "group.coordinator. group.share. group.streams. initial.broker.registration.timeout.ms "
    "inter.broker.protocol.version kafka.metrics. leader.imbalance.per.broker.percentage "
    "listener.name. log.cleaner.io.buffer.load.factor log.cleaner.io.max.bytes.per.second "
    "log.cleaner.threads log.dir.failure.timeout.ms "
    "log.flush.start.offset.checkpoint.interval.ms log.index.size.max.bytes "
    "log.initial.task.delay.ms log.local.retention.bytes log.local.retention.ms "
    "log.message.downconversion.enable log.message.format.version "
    "log.message.timestamp.difference.max.ms log.preallocate log.roll.jitter.hours "
    "log.roll.jitter.ms max.connection.creation.rate max.connections.per.ip "
    "max.incremental.fetch.session.cache.slots "
    "max.connections.per.ip.overrides max.request.partition.size.limit metadata.log. "
    "metadata.max.idle.interval.ms metadata.max.retention.bytes metadata.max.retention.ms "
    "num.io.threads num.network.threads num.recovery.threads.per.data.dir "
    "num.replica.alter.log.dirs.threads num.replica.fetchers offsets.commit.required.acks "
    "offsets.load.buffer.size offsets.topic.compression.codec password.encoder. "
    "principal.builder.class process.roles producer.id.expiration.check.interval.ms "
    "producer.purgatory.purge.interval.requests queued.max.request.bytes queued.max.requests "
    "quota. remote. replica.alter.log.dirs.io.max.bytes.per.second "
    "replica.socket.receive.buffer.bytes replication.quota. reserved.broker.max.id rlmm.config. "
    "rsm.config. share. socket.connection.setup.timeout.ms socket.connection.setup.timeout.max.ms "
    "socket.listen.backlog.size socket.receive.buffer.bytes socket.send.buffer.bytes super.users "
    "telemetry.max.bytes transaction.state.log.load.buffer.size "
    "transaction.two.phase.commit.enable "
    "unclean.leader.election.interval.ms unstable.api.versions.enable zookeeper.clientCnxnSocket "
    "zookeeper.connection.timeout.ms zookeeper.max.in.flight.requests "
    "zookeeper.metadata.migration. zookeeper.set.acl zookeeper.ssl. zookeeper.sync.time.ms";

struct TopicSetting {
  std::string_view name;
  std::string_view broker_name;
  SettingType type;
  std::string_view default_value;
};

/// Those that Kafka 4.1 describes for every topic, and that clients therefore expect to find.
inline constexpr TopicSetting current_topic[] = {
    {"compression.gzip.level", "compression.gzip.level", SettingType::int32, "-1"},
    {"compression.lz4.level", "compression.lz4.level", SettingType::int32, "9"},
    {"compression.type", "compression.type", SettingType::string, "producer"},
    {"compression.zstd.level", "compression.zstd.level", SettingType::int32, "3"},
    {"local.retention.bytes", "log.local.retention.bytes", SettingType::int64, "-2"},
    {"local.retention.ms", "log.local.retention.ms", SettingType::int64, "-2"},
    {"file.delete.delay.ms", "log.segment.delete.delay.ms", SettingType::int64, "60000"},
    {"preallocate", "log.preallocate", SettingType::boolean, "false"},
    {"remote.log.copy.disable", "", SettingType::boolean, "false"},
    {"remote.log.delete.on.disable", "", SettingType::boolean, "false"},
    {"remote.storage.enable", "", SettingType::boolean, "false"},
    {"segment.index.bytes", "log.index.size.max.bytes", SettingType::int32, "10485760"},
    {"segment.jitter.ms", "log.roll.jitter.ms", SettingType::int64, "0"},
};

/// Those of other releases.
inline constexpr std::string_view topic =
    "confluent. internal.segment.bytes message.downconversion.enable message.format.version "
    "message.timestamp.difference.max.ms";

inline constexpr std::string_view zookeeper =
    "4lw.commands.whitelist admin. audit.enable authProvider. autopurge.purgeInterval cnxTimeout "
    "commitLogCount connectToLearnerMasterLimit dynamicConfigFile electionAlg "
    "electionPortBindRetry forceSync fsync.warningthresholdms globalOutstandingLimit "
    "jute.maxbuffer leaderServes localSessionsEnabled localSessionsUpgradingEnabled "
    "maxClientCnxns maxCnxns metricsProvider. peerType preAllocSize quorum. quorumListenOnAllIPs "
    "reconfigEnabled secureClientPort serverCnxnFactory skipACL snapSizeLimitInKb sslQuorum "
    "standaloneEnabled syncEnabled tcpKeepAlive";

inline constexpr std::string_view producer =
    "compression.gzip.level compression.lz4.level compression.zstd.level key.serializer "
    "value.serializer metadata.max.idle.ms partitioner.adaptive.partitioning.enable "
    "partitioner.availability.timeout.ms partitioner.class "
    "transaction.two.phase.commit.enable";

inline constexpr std::string_view consumer =
    "exclude.internal.topics group.protocol group.remote.assignor "
    "internal.leave.group.on.close internal.throw.on.fetch.stable.offset.unsupported "
    "key.deserializer value.deserializer share. specific.avro.reader";

inline constexpr std::string_view client =
    "auto.include.jmx.reporter client.dns.lookup enable.metrics.push "
    "interceptor.classes metadata.recovery.rebootstrap.trigger.ms metadata.recovery.strategy "
    "receive.buffer.bytes send.buffer.bytes auto.register.schemas basic.auth. schema.registry. "
    "use.latest.version";

inline constexpr std::string_view librdkafka =
    "api.version. auto.commit.enable batch.num.messages broker.address.family broker.address.ttl "
    "broker.version.fallback builtin.features compression.level consume.callback.max.messages "
    "coordinator.query.interval.ms debug delivery.report.only.error enable.auto.offset.store "
    "enable.gapless.guarantee enable.partition.eof enable.random.seed "
    "enable.sasl.oauthbearer.unsecure.jwt enable.ssl.certificate.verification enabled_events "
    "fetch.error.backoff.ms fetch.queue.backoff.ms group.protocol.type "
    "internal.termination.signal log.connection.close log.queue log.thread.name log_level "
    "max.in.flight message.copy.max.bytes message.max.bytes offset.store. partitioner "
    "plugin.library.paths queue.buffering.backpressure.threshold queue.buffering.max.messages "
    "queued.max.messages.kbytes queued.min.messages queuing.strategy receive.message.max.bytes "
    "reconnect.backoff.jitter.ms socket.blocking.max.ms socket.keepalive.enable socket.max.fails "
    "socket.nagle.disable socket.receive.buffer.bytes socket.send.buffer.bytes socket.timeout.ms "
    "statistics.interval.ms sticky.partitioning.linger.ms topic.blacklist topic.metadata.";

inline constexpr std::string_view security_and_metrics =
    "config.providers config.providers. confluent. metric.reporters metrics. sasl. security. ssl.";

}  // namespace faultline::settings::unmodelled
