#include "scenarios/timeline/partition_log.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "scenarios/checks/wording.hpp"
#include "scenarios/timeline/room.hpp"

namespace faultline::scenario {
namespace {

bool same_counts(const ReplicaCounts& one, const ReplicaCounts& other) {
  return one.leading == other.leading && one.following == other.following &&
         one.out_of_sync == other.out_of_sync;
}

/// Of the counts within one `slot` of time, keeps the last.
void thin_out(std::vector<ReplicaCounts>& counts, Duration slot) {
  std::vector<ReplicaCounts> kept;
  for (std::size_t index = 0; index < counts.size(); ++index) {
    const bool last_in_slot =
        index + 1 == counts.size() || counts[index + 1].since / slot != counts[index].since / slot;
    if (index == 0 || (last_in_slot && !same_counts(kept.back(), counts[index]))) {
      kept.push_back(counts[index]);
    }
  }
  counts = std::move(kept);
}

std::size_t bytes_of(const PartitionHistory& history) {
  std::size_t bytes = 24 + history.name.size();
  for (const PartitionStage& stage : history.stages) {
    bytes += 28 + 4 * (stage.replicas.size() + stage.isr.size());
  }
  return bytes;
}

}  // namespace

void PartitionLog::observe(const Event& event) {
  stages_.resize(evidence_.catalog.partition_count());
  event.match(
      [&](const event::PartitionChanged& change) {
        const auto index = evidence_.catalog.find(change.partition);
        if (!index || change.partition_epoch <= evidence_.cluster.partition(*index).epoch) return;
        enter(*index,
              {evidence_.now(), change.leader, change.leader_epoch, change.replicas, change.isr});
      },
      [&](const event::LogRemoved& removed) {
        const auto index = evidence_.catalog.find(removed.partition);
        if (!index || !evidence_.agenda.of(*index).doomed || stages_[*index].empty()) return;
        if (!stages_[*index].back().replicas.empty()) enter(*index, {.since = evidence_.now()});
      });
}

void PartitionLog::enter(PartitionIndex partition, PartitionStage stage) {
  std::vector<PartitionStage>& stages = stages_[partition];
  if (!evidence_.catalog.is_internal(partition)) {
    if (!stages.empty()) tally(stages.back(), -1);
    tally(stage, 1);
  }
  if (!stages.empty() && stages.back().since == stage.since) stages.pop_back();
  stages.push_back(std::move(stage));
}

void PartitionLog::tally(const PartitionStage& stage, std::int32_t sign) {
  const Duration now = evidence_.now();
  for (const BrokerId broker : stage.replicas) {
    std::vector<ReplicaCounts>& counts = counts_[broker];
    if (counts.empty() || counts.back().since != now) {
      counts.push_back(counts.empty() ? ReplicaCounts() : counts.back());
      counts.back().since = now;
    }
    ReplicaCounts& latest = counts.back();
    if (broker == stage.leader) {
      latest.leading += sign;
    } else {
      (among(stage.isr, broker) ? latest.following : latest.out_of_sync) += sign;
    }
  }
}

void PartitionLog::finish(Timeline& timeline) {
  add_counts(timeline);
  add_histories(timeline);
}

void PartitionLog::add_counts(Timeline& timeline) {
  const auto fit_in_slots_of = [&](Duration slot) {
    std::size_t total = 0;
    for (auto& [broker, counts] : counts_) {
      thin_out(counts, slot);
      total += counts.size();
    }
    return total <= room::replica_counts;
  };
  if (!fit_in_slots_of(1ns)) {
    Duration slot = 125us;
    while (!fit_in_slots_of(slot)) slot *= 2;
    timeline.left_out.push_back(
        fmt::format("A broker's counts of leaders and followers show one change in every {}.",
                    duration_text(slot)));
  }
  for (Lane& lane : timeline.lanes) {
    if (lane.broker.valid()) lane.replicas = std::move(counts_[lane.broker]);
  }
}

void PartitionLog::add_histories(Timeline& timeline) {
  const Catalog& catalog = evidence_.catalog;
  const auto name_of = [&](PartitionIndex index) { return fmt::format("{}", catalog.name(index)); };
  std::vector<std::tuple<bool, bool, std::ptrdiff_t, PartitionIndex>> ranked;
  for (PartitionIndex index = 0; index < stages_.size(); ++index) {
    if (stages_[index].empty()) continue;
    const bool intact = std::ranges::count(timeline.losses, name_of(index), &Loss::partition) == 0;
    ranked.emplace_back(intact, catalog.is_internal(index), -std::ssize(stages_[index]), index);
  }
  std::ranges::sort(ranked);

  std::map<PartitionIndex, PartitionHistory> kept;
  std::size_t room_left = room::partition_bytes;
  for (const auto& [intact, internal, changes, index] : ranked) {
    PartitionHistory history{name_of(index), std::move(stages_[index])};
    const std::size_t bytes = bytes_of(history);
    if (bytes > room_left) continue;
    room_left -= bytes;
    kept.emplace(index, std::move(history));
  }
  for (auto& [index, history] : kept) timeline.partitions.push_back(std::move(history));
  if (kept.size() == ranked.size()) return;
  timeline.left_out.push_back(fmt::format(
      "Of {}, {} can be shown alone: those that lost records, then those that changed the most.",
      count_of(std::ssize(ranked), "partition"), with_commas(std::ssize(kept))));
}

}  // namespace faultline::scenario
