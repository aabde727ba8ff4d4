#pragma once

#include <optional>

#include "core/runtime/ids.hpp"
#include "core/runtime/random.hpp"
#include "sim/machine.hpp"

namespace faultline::scenario {

struct RottenBatch {
  TopicPartition partition;
  Offset base;
};

/// Flips one bit in one record batch on a broker's machine, in the log of `only` if that is given.
/// Does nothing if no batch has been there long enough.
std::optional<RottenBatch> rot_a_batch(sim::Machine& machine,
                                       const std::optional<TopicPartition>& only, Random& random);

/// The paths of a replica's segments, in order.
std::vector<std::string> segment_paths(const sim::Machine& machine,
                                       const TopicPartition& partition);

}  // namespace faultline::scenario
