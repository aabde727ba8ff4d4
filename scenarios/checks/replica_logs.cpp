#include "scenarios/checks/replica_logs.hpp"

#include <xxhash.h>

#include <algorithm>

#include "core/wire/record_batch.hpp"

namespace faultline::scenario {

void ReplicaLogs::observe(const Event& event, Duration now) {
  const auto on_partition = [&](const auto& news, auto update) {
    if (const auto index = catalog_.find(news.partition)) update(partitions_[*index]);
  };
  const auto on_replica = [&](const auto& news, auto update) {
    on_partition(news, [&](Partition& partition) { update(partition.replica(news.broker)); });
  };
  event.match(
      [&](const event::Appended& appended) {
        if (!appended.as_leader && appended.partition.topic != offsets_topic) last_copy_at_ = now;
        on_partition(appended, [&](Partition& partition) {
          partition.append(appended, compacts(appended.partition), now);
        });
      },
      [&](const event::HighWatermarkMoved& moved) {
        on_partition(moved, [&](Partition& partition) { partition.move_high_watermark(moved); });
      },
      [&](const event::LogOpened& opened) {
        on_replica(opened, [&](ReplicaLog& log) {
          log.content.resize(opened.end);
          log.start = opened.start;
          log.high_watermark = opened.start;
          log.has_led = false;
          log.open = true;
        });
      },
      [&](const event::Compacting& swap) {
        on_partition(swap, [&](Partition& partition) {
          partition.compacted_end = std::max(partition.compacted_end, swap.end);
        });
      },
      [&](const event::LogRemoved& removed) {
        on_replica(removed, [](ReplicaLog& log) { log = {.broker = log.broker}; });
      },
      [&](const event::Truncated& truncated) {
        on_replica(truncated, [&](ReplicaLog& log) {
          log.content.resize(truncated.new_end);
          log.start = std::min(log.start, truncated.new_end);
          log.high_watermark = std::min(log.high_watermark, truncated.new_end);
        });
      },
      [&](const event::LogStartMoved& moved) {
        on_partition(moved, [&](Partition& partition) {
          partition.highest_start = std::max(partition.highest_start, moved.start);
          ReplicaLog& log = partition.replica(moved.broker);
          log.start = moved.start;
          log.content.extend(moved.start, unknown_stint);
        });
      },
      [&](const event::LeadershipTaken& taken) {
        on_replica(taken, [&](ReplicaLog& log) {
          log.has_led = true;
          // Copying a stretch of which compaction has left nothing appends no batch.
          if (compacts(taken.partition)) log.content.extend(taken.start, unknown_stint);
        });
      });
}

bool ReplicaLogs::compacts(const TopicPartition& partition) const {
  return agenda_.of(catalog_.find(partition).value()).laxest.settings.compacts();
}

void ReplicaLogs::broker_exited(BrokerId broker) {
  for (Partition& partition : partitions_) {
    for (ReplicaLog& log : partition.replicas) {
      if (log.broker != broker) continue;
      log.has_led = false;
      log.open = false;
    }
  }
}

const ReplicaLog* ReplicaLogs::find(PartitionIndex partition, BrokerId broker) const {
  const auto& replicas = partitions_[partition].replicas;
  const auto found = std::ranges::find(replicas, broker, &ReplicaLog::broker);
  return found == replicas.end() ? nullptr : &*found;
}

Duration ReplicaLogs::written_at(PartitionIndex partition, const Lineage& log,
                                 Offset offset) const {
  return partitions_[partition].written_at(log, offset);
}

Duration ReplicaLogs::Partition::written_at(const Lineage& log, Offset offset) const {
  const StintId stint = offset.valid() && offset < log.end() ? log.at(offset) : unknown_stint;
  const Batch* batch = stint < 0 ? nullptr : stints[stint].batch_at(offset);
  return batch ? batch->at : Duration::zero();
}

bool ReplicaLogs::has_open_transaction(PartitionIndex partition, const Lineage& log) const {
  std::map<ProducerId, bool> open;
  for (Offset from(0); from < log.end(); from = log.end_of_stint_at(from)) {
    const StintId stint = log.at(from);
    if (stint < 0) continue;
    for (const auto& [producer, turns] : partitions_[partition].stints[stint].turns) {
      const auto next =
          std::ranges::lower_bound(turns, log.end_of_stint_at(from), {}, &Turn::offset);
      if (next != turns.begin()) open[producer] = std::prev(next)->opens;
    }
  }
  return std::ranges::any_of(open, [](const auto& producer) { return producer.second; });
}

bool ReplicaLogs::high_watermark_passed(PartitionIndex partition, Offset offset, Duration from,
                                        Duration to) const {
  bool passed = false;
  for (const Stint& stint : partitions_[partition].stints) {
    const Batch* batch = stint.batch_at(offset);
    if (!batch || batch->at < from || batch->at > to) continue;
    if (stint.committed_end <= offset) return false;
    passed = true;
  }
  return passed;
}

const ReplicaLogs::Batch* ReplicaLogs::Stint::batch_at(Offset offset) const {
  if (offset < first || offset >= batches.back().end) return nullptr;
  // A follower that keeps up asks for the last one.
  if (batches.size() == 1 || offset >= batches[batches.size() - 2].end) return &batches.back();
  return &*std::ranges::upper_bound(batches, offset, {}, &Batch::end);
}

void ReplicaLogs::Stint::note_turn(const event::Appended& appended) {
  const wire::BatchHeader header(appended.batch.data());
  if (!header.transactional()) return;
  std::vector<Turn>& own = turns[header.producer().id];
  const bool opens = !header.control();
  if (own.empty() || own.back().opens != opens) own.push_back({appended.first, opens});
}

ReplicaLog& ReplicaLogs::Partition::replica(BrokerId broker) {
  const auto found = std::ranges::find(replicas, broker, &ReplicaLog::broker);
  return found != replicas.end() ? *found : replicas.emplace_back(ReplicaLog{.broker = broker});
}

void ReplicaLogs::Partition::append(const event::Appended& appended, bool compacts, Duration now) {
  const Batch batch{appended.end, XXH3_64bits(appended.batch.data(), appended.batch.size()), now,
                    wire::BatchHeader(appended.batch.data()).record_count()};
  StintId stint =
      appended.as_leader ? record_write(appended, batch) : trace_copy(appended, batch, false);
  if (appended.as_leader) stints[stint].note_turn(appended);
  ReplicaLog& log = replica(appended.broker);
  const Offset end = log.content.end();
  if (compacts && !appended.as_leader && (stint == forged_stint || appended.first > end)) {
    if (stint == forged_stint) stint = trace_copy(appended, batch, true);
    const std::optional lag = now - written_at(log.content, end - 1);
    if (end > log.start) lag_behind_compaction = std::max(lag_behind_compaction, lag);
  }
  log.content.resize(appended.first);
  log.content.extend(appended.end, stint);
  log.appended_at = now;
}

StintId ReplicaLogs::Partition::record_write(const event::Appended& appended, const Batch& batch) {
  const auto latest = std::find_if(stints.rbegin(), stints.rend(), [&](const Stint& stint) {
    return stint.leader == appended.broker;
  });
  if (latest != stints.rend() && latest->epoch == appended.epoch &&
      latest->batches.back().end == appended.first) {
    latest->batches.push_back(batch);
    return static_cast<StintId>(stints.rend() - latest - 1);
  }
  stints.push_back({appended.broker, appended.epoch, appended.first, appended.first, {batch}});
  return static_cast<StintId>(stints.size() - 1);
}

StintId ReplicaLogs::Partition::trace_copy(const event::Appended& appended, const Batch& batch,
                                           bool thinned) const {
  for (auto id = static_cast<StintId>(stints.size()); id-- > 0;) {
    if (stints[id].epoch != appended.epoch) continue;
    const Batch* original = stints[id].batch_at(appended.first);
    if (!original || original->end != batch.end) continue;
    if (!thinned && original->digest == batch.digest) return id;
    const bool rewritten = batch.records < original->records ||
                           wire::BatchHeader(appended.batch.data()).delete_horizon();
    if (thinned && rewritten && batch.end <= std::min(stints[id].committed_end, compacted_end))
      return id;
  }
  return forged_stint;
}

void ReplicaLogs::Partition::move_high_watermark(const event::HighWatermarkMoved& moved) {
  ReplicaLog& log = replica(moved.broker);
  const Offset passed = std::min(moved.high_watermark, log.content.end());
  for (Offset from = std::max(log.high_watermark, Offset(0)); moved.as_leader && from < passed;) {
    const StintId stint = log.content.at(from);
    from = std::min(passed, log.content.end_of_stint_at(from));
    if (stint >= 0) stints[stint].committed_end = std::max(stints[stint].committed_end, from);
  }
  log.high_watermark = moved.high_watermark;
}

}  // namespace faultline::scenario
