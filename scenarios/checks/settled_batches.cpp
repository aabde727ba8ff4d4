#include "scenarios/checks/settled_batches.hpp"

#include <map>
#include <ranges>

#include "core/wire/marker.hpp"

namespace faultline::scenario {

std::vector<SettledBatch> settle_batches(wire::BatchSplitter& splitter) {
  std::vector<SettledBatch> batches;
  while (auto batch = splitter.next()) batches.push_back({std::move(*batch)});

  std::map<ProducerId, Fate> next_marker;
  for (auto& [batch, fate] : batches | std::views::reverse) {
    if (batch.control()) {
      const auto marker = wire::parse_marker(batch);
      next_marker[batch.producer().id] =
          marker && marker->committed ? Fate::committed : Fate::aborted;
    } else if (batch.transactional()) {
      fate = next_marker.try_emplace(batch.producer().id, Fate::open).first->second;
    }
  }
  return batches;
}

}  // namespace faultline::scenario
