#pragma once

#include <vector>

#include "core/wire/record_batch.hpp"
#include "scenarios/checks/ledger.hpp"

namespace faultline::scenario {

struct SettledBatch {
  wire::RecordBatch batch;
  Fate fate = Fate::committed;
};

/// Takes all the batches, and gives each transactional one the verdict of its producer's next
/// marker. This reads the log alone, so it owes nothing to the brokers' own index of aborted
/// transactions.
std::vector<SettledBatch> settle_batches(wire::BatchSplitter& splitter);

}  // namespace faultline::scenario
