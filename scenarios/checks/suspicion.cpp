#include "scenarios/checks/suspicion.hpp"

#include <algorithm>

#include "scenarios/checks/catalog.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::scenario {
namespace {

struct SuspectCount {
  std::int64_t all = 0;
  std::int64_t lossy = 0;
  std::int64_t lost_disks = 0;
};

SuspectCount count_suspects(std::span<const Suspect> suspects) {
  return {.all = std::ssize(suspects),
          .lossy = std::ssize(suspects) - std::ranges::count(suspects, Harm::crash, &Suspect::harm),
          .lost_disks = std::ranges::count(suspects, Harm::disk_loss, &Suspect::harm)};
}

std::string flush_remedy(const TopicSpec& topic) {
  // A topic's own setting would override the brokers'.
  return topic.config.contains("flush.messages") ? "--set flush.messages=1"
                                                 : "--set log.flush.interval.messages=1";
}

/// What it takes for `suspects` at once to be fewer than the minimum ISR.
std::string replication_remedy(std::int64_t suspects, const TopicSpec& topic,
                               const ClusterSpec& cluster) {
  const std::int64_t needed = suspects + 1;
  const bool is_state_log = topic.name == transactions_topic;
  std::string min_isr =
      fmt::format("--set {}={}",
                  is_state_log ? "transaction.state.log.min.isr" : "min.insync.replicas", needed);
  if (needed <= topic.replication_factor) return min_isr;
  if (needed > cluster.brokers) return {};
  std::string_view factor = "replication_factor";
  if (topic.name == offsets_topic) factor = "offsets.topic.replication.factor";
  if (is_state_log) factor = "transaction.state.log.replication.factor";
  return fmt::format("--set {}={} {}", factor, needed, min_isr);
}

}  // namespace

Ruling rule_on_suspects(std::span<const Suspect> suspects, const TopicSpec& topic,
                        const ClusterSpec& cluster) {
  const SuspectCount count = count_suspects(suspects);
  const bool flushes = topic.settings.flush_messages <= 1;
  if (count.lost_disks == 0 && (count.lossy == 0 || flushes)) return std::nullopt;

  const BehavesLike behaviour = cluster.broker.behaves_like;
  const std::int64_t counted = behaviour == BehavesLike::kafka_4 ? count.all : count.lossy;
  const bool tolerable = counted < min_isr_of(topic);
  if (tolerable && behaviour != BehavesLike::kafka_3) return std::nullopt;

  if (count.lost_disks == 0) {
    return Excuse{fmt::format("{} lost power, and topic \"{}\" does not flush every append",
                              count_of(count.lossy, "replica"), topic.name),
                  flush_remedy(topic)};
  }
  if (tolerable) {
    return Excuse{"kafka-3 lets a replica lead after it has lost data",
                  "--set cluster.behaves_like=kafka-4"};
  }
  return Excuse{
      fmt::format("{} of {} were suspect at once, {} with a lost, failed or corrupt disk, and "
                  "topic \"{}\" has min.insync.replicas={}",
                  counted, count_of(topic.replication_factor, "replica"), count.lost_disks,
                  topic.name, min_isr_of(topic)),
      replication_remedy(counted, topic, cluster)};
}

}  // namespace faultline::scenario
