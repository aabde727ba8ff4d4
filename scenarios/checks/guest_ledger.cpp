#include "scenarios/checks/guest_ledger.hpp"

#include <xxhash.h>

#include <algorithm>

namespace faultline::scenario {
namespace {

const Placement* placement_of(Offset offset, const std::vector<Placement>& placements) {
  const auto next = std::ranges::upper_bound(placements, offset, {}, &Placement::base);
  if (next == placements.begin()) return nullptr;
  const Placement& placement = *std::prev(next);
  return offset - placement.base < placement.batch.count ? &placement : nullptr;
}

}  // namespace

std::uint32_t digest_of(const RecordContent& record) {
  const ByteView key = record.key.value_or(ByteView());
  return static_cast<std::uint32_t>(XXH3_64bits_withSeed(record.value.data(), record.value.size(),
                                                         XXH3_64bits(key.data(), key.size())));
}

void GuestLedger::add(RecordId id, GuestRecord record) {
  records_.resize(id.value);
  records_.push_back(record);
}

void GuestLedger::place(PartitionIndex partition, LeaderEpoch epoch, const Placement& placement) {
  if (partition >= placements_.size()) placements_.resize(partition + 1);
  std::vector<Placement>& log = placements_[partition][epoch];
  // A leader that has lost its tail can go on in the same epoch.
  while (!log.empty() && log.back().base >= placement.base) log.pop_back();
  log.push_back(placement);
}

std::vector<Placement> GuestLedger::placed_at(PartitionIndex partition, Offset base) const {
  std::vector<Placement> found;
  if (partition >= placements_.size()) return found;
  for (const auto& [epoch, log] : placements_[partition]) {
    const Placement* placement = placement_of(base, log);
    if (placement != nullptr && placement->base == base) found.push_back(*placement);
  }
  return found;
}

RecordContent GuestLedger::identify(PartitionIndex partition, Offset offset, RecordContent record,
                                    LeaderEpoch epoch) const {
  if (partition >= placements_.size()) return record;
  const Placements& logs = placements_[partition];
  auto [first, end] = epoch.valid() ? logs.equal_range(epoch) : std::pair(logs.begin(), logs.end());
  for (; first != end; ++first) {
    const Placement* placement = placement_of(offset, first->second);
    if (placement == nullptr) continue;
    const RecordId id(placement->batch.first.value + (offset - placement->base));
    if (records_[id.value].digest != digest_of(record)) continue;
    record.id = id;
    break;
  }
  return record;
}

}  // namespace faultline::scenario
