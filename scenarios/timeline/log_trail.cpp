#include "scenarios/timeline/log_trail.hpp"

#include <algorithm>
#include <tuple>

#include "scenarios/timeline/room.hpp"

namespace faultline::scenario {

void LogTrail::observe(const Event& event, Duration now) {
  partitions_.resize(catalog_.partition_count());
  const auto on_partition = [&](const auto& news, auto update) {
    if (is_internal_topic(news.partition.topic)) return;
    if (const auto index = catalog_.find(news.partition)) update(partitions_[*index]);
  };
  const auto on_cut = [&](const auto& news, Cut::Kind kind, Offset bound) {
    on_partition(news,
                 [&](Partition& partition) { cut(partition, {now, news.broker, kind, bound}); });
  };
  event.match(
      [&](const event::Appended& news) {
        on_partition(news, [&](Partition& partition) {
          partition.held.push_back(
              {now, news.first, news.end, news.epoch, news.broker, news.as_leader});
          make_room(&Partition::held, ++held_);
        });
      },
      [&](const event::LeadershipTaken& news) {
        on_partition(news, [&](Partition& partition) {
          partition.leads.push_back({now, news.broker, news.epoch, news.start});
        });
      },
      [&](const event::Truncated& news) { on_cut(news, Cut::Kind::truncation, news.new_end); },
      [&](const event::LogOpened& news) { on_cut(news, Cut::Kind::recovery, news.end); },
      [&](const event::LogRemoved& news) { on_cut(news, Cut::Kind::removal, Offset(0)); },
      [&](const event::LogStartMoved& news) { on_cut(news, Cut::Kind::retention, news.start); });
}

void LogTrail::cut(Partition& partition, const Cut& cut) {
  partition.cuts.push_back(cut);
  if (cut.kind == Cut::Kind::retention) return;
  const auto goes = [&](const Append& append) {
    return append.broker == cut.broker && append.end > cut.bound;
  };
  // A replica's offsets rise, so nothing goes from before its last append that stays.
  std::vector<Append>& held = partition.held;
  const auto tail = std::find_if(held.rbegin(), held.rend(), [&](const Append& append) {
                      return append.broker == cut.broker && !goes(append);
                    }).base();
  std::copy_if(tail, held.end(), std::back_inserter(partition.dropped), goes);
  const auto gone = std::remove_if(tail, held.end(), goes);
  const auto count = static_cast<std::size_t>(held.end() - gone);
  held.erase(gone, held.end());
  held_ -= count;
  make_room(&Partition::dropped, dropped_ += count);
}

void LogTrail::make_room(std::vector<Append> Partition::* appends, std::size_t& total) {
  if (total <= room::appends) return;
  total = 0;
  for (Partition& partition : partitions_) {
    std::vector<Append>& all = partition.*appends;
    all = std::vector<Append>(all.end() - std::ssize(all) / 2, all.end());
    total += all.size();
  }
}

std::vector<LogTrail::Append> LogTrail::appends_at(PartitionIndex partition, Offset offset) const {
  std::vector<Append> found;
  const auto covers = [&](const Append& append) { return append.covers(offset); };
  std::ranges::copy_if(partitions_[partition].dropped, std::back_inserter(found), covers);
  std::ranges::copy_if(partitions_[partition].held, std::back_inserter(found), covers);
  std::ranges::sort(found, {}, [](const Append& append) {
    return std::tuple(append.at, !append.as_leader, append.broker, append.epoch);
  });
  return found;
}

}  // namespace faultline::scenario
