#pragma once

#include "scenarios/model/input.hpp"
#include "scenarios/model/scenario.hpp"

namespace faultline::scenario {

/// Reads a cluster's profile, disk and network, once its racks are known.
void read_hardware(const Input& input, ClusterSpec& cluster);

/// The JSON of the file that `cluster.profile` names.
JsonNode read_profile_file(const Input& path);

}  // namespace faultline::scenario
