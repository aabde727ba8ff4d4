#pragma once

#include "core/runtime/payload.hpp"
#include "scenarios/checks/evidence.hpp"
#include "scenarios/checks/recorder.hpp"

namespace faultline::scenario {

/// Opens the batches of a partition's final log. A workload's records go to `recorder`, and the
/// commits in __consumer_offsets to the ledger. A log that does not parse is a finding.
void read_final_log(PartitionIndex partition, Offset start, const Payload& batches,
                    Evidence& evidence, Recorder& recorder, Findings& findings);

}  // namespace faultline::scenario
