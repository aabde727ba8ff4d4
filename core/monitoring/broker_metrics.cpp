#include "core/monitoring/broker_metrics.hpp"

#include <algorithm>
#include <utility>

namespace faultline::monitoring {
namespace {

using broker::ReplicaStatus;

void write_health(const broker::Status& status, Exposition& out) {
  const auto led = [&status](bool (*counts)(const ReplicaStatus&)) {
    return std::ranges::count_if(status.replicas, [counts](const ReplicaStatus& replica) {
      return replica.leads && counts(replica);
    });
  };
  out.single("active_controller", "1 on the controller", status.is_controller ? 1 : 0);
  out.single("live_brokers", "Brokers registered in the cluster", status.live_brokers);
  out.single("offline_partitions", "The cluster's partitions with no leader",
             status.offline_partitions);
  out.single("replicas", "Partitions with a replica here", status.replicas.size());
  out.single("leaders", "Partitions led here", led([](const ReplicaStatus&) { return true; }));
  out.single("under_replicated_partitions", "Partitions led here with a replica outside the ISR",
             led([](const ReplicaStatus& replica) { return replica.in_sync < replica.replicas; }));
  out.single(
      "at_min_isr_partitions", "Partitions led here whose ISR has just min.insync.replicas",
      led([](const ReplicaStatus& replica) { return replica.in_sync == replica.min_in_sync; }));
  out.single(
      "under_min_isr_partitions", "Partitions led here that refuse acks=all",
      led([](const ReplicaStatus& replica) { return replica.in_sync < replica.min_in_sync; }));
  out.single("reassigning_partitions", "Partitions led here that are being reassigned",
             led([](const ReplicaStatus& replica) { return replica.reassigning; }));
  out.single("connections", "Open connections of clients and brokers", status.connections);
}

void write_logs(const broker::Status& status, Exposition& out) {
  const auto each = [&](std::string_view name, std::string_view help,
                        std::int64_t (*value_of)(const ReplicaStatus&)) {
    out.family(name, help);
    for (const ReplicaStatus& replica : status.replicas) {
      const auto& [topic, partition] = replica.partition;
      out.sample(fmt::format(R"(topic="{}",partition="{}")", topic, partition), value_of(replica));
    }
  };
  each("log_start_offset", "A replica's first offset",
       [](const ReplicaStatus& replica) { return replica.start.value; });
  each("log_end_offset", "The offset after a replica's last record",
       [](const ReplicaStatus& replica) { return replica.end.value; });
  each("high_watermark", "The offset below which a replica's records are committed",
       [](const ReplicaStatus& replica) { return replica.high_watermark.value; });
  each("last_stable_offset_lag", "Committed offsets that open transactions keep from readers",
       [](const ReplicaStatus& replica) { return replica.high_watermark - replica.last_stable; });
  each("log_size_bytes", "The size of a replica's segments",
       [](const ReplicaStatus& replica) { return static_cast<std::int64_t>(replica.bytes); });
}

}  // namespace

void BrokerMetrics::observe(const Event& event) {
  event.match(
      [this](const event::Appended& batch) { on_appended(batch); },
      [this](const event::Truncated& cut) { truncated_records_ += cut.old_end - cut.new_end; },
      [this](const event::BrokerRegistered&) { ++registrations_; },
      [this](const event::RebalanceStarted&) { ++rebalances_; },
      [this](const event::ControllerElected&) { leads_.clear(); },
      [this](const event::PartitionChanged& change) { on_partition_changed(change); },
      [this](const event::UncleanElection&) { ++unclean_elections_; });
}

void BrokerMetrics::on_appended(const event::Appended& batch) {
  if (!batch.as_leader) {
    replicated_bytes_ += batch.batch.size();
    return;
  }
  Traffic& traffic = produced_[batch.partition.topic];
  traffic.records += batch.end - batch.first;
  traffic.bytes += batch.batch.size();
}

void BrokerMetrics::on_partition_changed(const event::PartitionChanged& change) {
  const Lead now{change.leader, change.isr.size()};
  const Lead before = std::exchange(leads_.try_emplace(change.partition, now).first->second, now);
  // A topic that is made again under an old name starts over.
  if (change.partition_epoch == PartitionEpoch(0)) return;
  if (now.in_sync < before.in_sync) ++isr_shrinks_;
  if (now.in_sync > before.in_sync) ++isr_expansions_;
  if (now.leader.valid() && now.leader != before.leader) ++elections_;
}

void BrokerMetrics::write(const broker::Status& status, Exposition& out) {
  write_health(status, out);
  out.single("registrations_total", "One for the start, and one for each expired ZooKeeper session",
             registrations_);
  out.single("isr_shrinks_total", "ISRs that shrank under this controller", isr_shrinks_);
  out.single("isr_expands_total", "ISRs that grew under this controller", isr_expansions_);
  out.single("leader_elections_total", "Changes of leader under this controller", elections_);
  out.single("unclean_leader_elections_total", "Those that may have lost records",
             unclean_elections_);
  out.single("group_rebalances_total", "Rebalances of groups coordinated here", rebalances_);
  out.single("truncated_records_total", "Records dropped to follow a leader", truncated_records_);
  out.single("replication_bytes_in_total", "Bytes appended as follower", replicated_bytes_);
  write_traffic(status, out);
  write_logs(status, out);
}

void BrokerMetrics::write_traffic(const broker::Status& status, Exposition& out) {
  // Each topic starts at 0, or Prometheus would miss its first records.
  decltype(produced_) current;
  for (const ReplicaStatus& replica : status.replicas) {
    current.emplace(replica.partition.topic, produced_[replica.partition.topic]);
  }
  produced_ = std::move(current);
  const auto each = [&](std::string_view name, std::string_view help,
                        std::int64_t Traffic::* field) {
    out.family(name, help);
    for (const auto& [topic, traffic] : produced_) {
      out.sample(fmt::format(R"(topic="{}")", topic), traffic.*field);
    }
  };
  each("records_in_total", "Records appended as leader", &Traffic::records);
  each("bytes_in_total", "Bytes appended as leader", &Traffic::bytes);
}

}  // namespace faultline::monitoring
