#include "scenarios/checks/diagnosis.hpp"

#include <algorithm>
#include <set>

#include "scenarios/checks/wording.hpp"

namespace faultline::scenario {
namespace {

bool fills_half_of(Period wait, Period cause) { return 2 * wait.overlap(cause) >= wait.length(); }

/// For causes that no quicker failover gets round, so that a small share is enough to blame them.
bool prolongs(Period wait, Period cause) {
  return wait.overlap(cause) >= std::max<Duration>(wait.length() / 10, 1s);
}

Excuse flushing_excuse() {
  return {"with flush.messages=1, a write waits for the slowest disk in the ISR",
          "a higher flush.messages, or a faster cluster.disk"};
}

}  // namespace

void Diagnosis::observe(const Event& event) {
  event.match([&](const event::PartitionChanged& change) {
    const auto index = evidence_.catalog.find(change.partition);
    if (!index) return;
    const PartitionView& view = evidence_.cluster.partition(*index);
    const Duration now = evidence_.now();
    if (const auto known = shortages_.find(*index); known != shortages_.end()) {
      Duration& end = known->second.back().period.to;
      end = std::min(end, now);
    }
    const bool leaderless = !view.leader.valid();
    if (leaderless || std::ssize(view.isr) < min_isr_of(evidence_.catalog.spec_of(*index))) {
      shortages_[*index].push_back({{now, forever}, leaderless});
    }
  });
}

Excuse Diagnosis::of_outage(const WorstMoment& outage) const {
  for (const auto blame : {&Diagnosis::blame_producer, &Diagnosis::blame_shortage,
                           &Diagnosis::blame_slow_disk, &Diagnosis::blame_zookeeper}) {
    if (Ruling ruling = (this->*blame)(outage)) return *ruling;
  }
  return of_failover(outage);
}

Excuse Diagnosis::of_slow_acknowledgement() const {
  const WorstMoment& wait = worst_.ack_latency;
  // A partition that went on acknowledging was slow, and was not waiting for a failover.
  const Duration outage = worst_.outage.period.length();
  if (outage >= 1s && 2 * outage >= wait.period.length()) return of_outage(worst_.outage);
  if (flushes_every_append(wait)) return flushing_excuse();
  return {"a record waits for its batch, for the network and for the slowest replica",
          "a lower linger.ms, more partitions or brokers, or a faster cluster.network"};
}

Excuse Diagnosis::of_slow_delivery() const {
  const bool slow_to_write =
      2 * worst_.ack_latency.period.length() >= worst_.end_to_end.period.length();
  return slow_to_write ? of_slow_acknowledgement() : of_slow_reader(worst_.end_to_end);
}

Excuse Diagnosis::of_slow_reader(const WorstMoment& wait) const {
  if (Ruling ruling = blame_lost_member(wait)) return *ruling;
  for (const auto& [fault, nodes, period, peers] : evidence_.faults) {
    if (health_under(fault) == Health::sound || !prolongs(wait.period, period)) continue;
    const auto is_broker = [&](const std::string& node) {
      return broker_of_node(node, evidence_.scenario.cluster).valid();
    };
    if (std::ranges::none_of(nodes, is_broker)) continue;
    return {"a group waits for a broker that is in trouble, as its leader or its coordinator",
            "a lower zookeeper.session.timeout.ms, and a lower request.timeout.ms and "
            "metadata.max.age.ms for the group"};
  }
  return {"a group reads more slowly than records arrive",
          "more consumers and partitions, or a lower process_time"};
}

Excuse Diagnosis::of_failover(const WorstMoment& outage) const {
  const BrokerSettings& broker = evidence_.scenario.cluster.broker;
  Excuse excuse{fmt::format("records wait while the cluster takes {} to notice a lost broker and "
                            "{} to drop a stalled follower",
                            duration_text(broker.zookeeper_session_timeout),
                            duration_text(broker.replica_lag_time_max)),
                "a lower zookeeper.session.timeout.ms or replica.lag.time.max.ms"};
  for (const ProducerSpec& producer : evidence_.scenario.producers) {
    const Duration timeout = producer.settings.request_timeout;
    if (outage.period.length() < timeout) continue;
    excuse.reason += fmt::format(", and producer \"{}\" takes {} to give up on a silent broker",
                                 producer.name, duration_text(timeout));
    excuse.remedy +=
        fmt::format(", with a lower producers.{}.config.request.timeout.ms", producer.name);
    break;
  }
  return excuse;
}

Ruling Diagnosis::blame_shortage(const WorstMoment& wait) const {
  const auto known = wait.partition ? shortages_.find(*wait.partition) : shortages_.end();
  if (known == shortages_.end()) return std::nullopt;
  const auto share = [&](const Shortage& shortage) { return wait.period.overlap(shortage.period); };
  const Shortage longest = std::ranges::max(known->second, {}, share);
  if (!prolongs(wait.period, longest.period)) return std::nullopt;
  if (longest.leaderless) {
    return Excuse{"a partition has no leader until a replica with all its records is back",
                  "a higher replication_factor, or unclean.leader.election.enable=true at the "
                  "price of records"};
  }
  return Excuse{fmt::format("a partition commits nothing while its ISR is under "
                            "min.insync.replicas={}",
                            min_isr_of(evidence_.catalog.spec_of(*wait.partition))),
                "a higher replication_factor, or a lower min.insync.replicas"};
}

Ruling Diagnosis::blame_slow_disk(const WorstMoment& wait) const {
  const auto slows_a_disk = [&](const InjectedFault& injected) {
    return injected.fault.kind == FaultKind::slow_disk &&
           fills_half_of(wait.period, injected.period);
  };
  if (!flushes_every_append(wait) || std::ranges::none_of(evidence_.faults, slows_a_disk)) {
    return std::nullopt;
  }
  return flushing_excuse();
}

Ruling Diagnosis::blame_producer(const WorstMoment& wait) const {
  for (const auto& [fault, nodes, period, peers] : evidence_.faults) {
    // The records of a producer that has ended wait for nothing.
    const bool cut_off =
        fault.kind == FaultKind::pause || fault.kind == FaultKind::network_partition;
    if (!cut_off || !fills_half_of(wait.period, period)) continue;
    for (const std::string& node : nodes) {
      if (evidence_.scenario.find_producer(owner_of_node(node)) == nullptr) continue;
      return Excuse{fmt::format("the fault is on {} itself", node)};
    }
  }
  return std::nullopt;
}

Ruling Diagnosis::blame_zookeeper(const WorstMoment& wait) const {
  std::set<std::string_view> down;
  for (const auto& [fault, nodes, period, peers] : evidence_.faults) {
    if (health_under(fault) != Health::gone || !prolongs(wait.period, period)) continue;
    std::ranges::copy_if(nodes, std::inserter(down, down.end()), is_zookeeper_node);
  }
  if (2 * std::ssize(down) < evidence_.scenario.cluster.zookeepers) return std::nullopt;
  return Excuse{"no leader or ISR can change while ZooKeeper has no quorum",
                "a higher cluster.zookeepers"};
}

Ruling Diagnosis::blame_lost_member(const WorstMoment& wait) const {
  for (const auto& [fault, nodes, period, peers] : evidence_.faults) {
    // A member that stops cleanly says goodbye.
    if (health_under(fault) == Health::sound || fault.kind == FaultKind::stop) continue;
    for (const std::string& node : nodes) {
      const GroupSpec* group = evidence_.scenario.find_group(owner_of_node(node));
      if (group == nullptr) continue;
      const Duration timeout = group->settings.session_timeout;
      if (!prolongs(wait.period, {period.from, period.from + timeout})) continue;
      const bool is_static = !group->settings.group_instance_id.empty();
      return Excuse{fmt::format("group \"{}\" takes {} to give up on a lost member", group->name,
                                duration_text(timeout)),
                    is_static ? "a lower session.timeout.ms"
                              : "a lower session.timeout.ms, or a group.instance.id"};
    }
  }
  return std::nullopt;
}

bool Diagnosis::flushes_every_append(const WorstMoment& wait) const {
  return wait.partition && evidence_.catalog.spec_of(*wait.partition).settings.flush_messages <= 1;
}

Excuse excuse_for_failed_sends(std::string_view error) {
  if (error == "MESSAGE_TOO_LARGE" || error == "RECORD_LIST_TOO_LARGE") {
    return {"a record or its batch is over a size limit",
            "a lower size, or a higher max.request.size, buffer.memory, max.message.bytes or "
            "segment.bytes"};
  }
  if (error == "INVALID_TIMESTAMP") {
    return {"brokers refuse a timestamp that is too far from their own clock",
            "--set message.timestamp.type=LogAppendTime"};
  }
  if (error == "INVALID_RECORD") {
    return {"a compacted topic refuses records without a key", "keys above 0 for its producers"};
  }
  if (error.ends_with("max.block.ms")) {
    return {"a producer waits only so long for room in its buffer, or for metadata",
            "a higher max.block.ms or buffer.memory, or a lower rate"};
  }
  if (error == "the producer was closed") {
    return {"a producer that is stopped drops a record that still waits for metadata or for room",
            "a higher expect.max_failed"};
  }
  if (error == "OUT_OF_ORDER_SEQUENCE_NUMBER") {
    return {"a leader that has lost a producer's records cannot tell whether a retry is new",
            "--set log.flush.interval.messages=1 --set unclean.leader.election.enable=false"};
  }
  return {"producers give up on a record that is refused or takes too long",
          "more retries, or a higher delivery.timeout.ms"};
}

}  // namespace faultline::scenario
