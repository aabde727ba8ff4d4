#pragma once

#include "core/settings/names.hpp"
#include "scenarios/model/document.hpp"
#include "scenarios/model/scenario.hpp"

/// A hardware profile as a file: what `calibrate` writes, and `cluster.profile` names.
namespace faultline::scenario {

inline constexpr Named<sim::Cost> cost_names[] = {
    {"request", sim::Cost::request},
    {"partition", sim::Cost::partition},
    {"record", sim::Cost::record},
    {"checksum_byte", sim::Cost::checksum_byte},
    {"compress_byte", sim::Cost::compress_byte},
    {"decompress_byte", sim::Cost::decompress_byte},
    {"send", sim::Cost::send},
    {"send_byte", sim::Cost::send_byte},
    {"receive", sim::Cost::receive},
    {"receive_byte", sim::Cost::receive_byte},
    {"file_call", sim::Cost::file_call},
    {"file_byte", sim::Cost::file_byte},
    {"sync", sim::Cost::sync},
    {"wake_up", sim::Cost::wake_up},
};

using CpuRole = sim::Prices CpuSpec::*;

inline constexpr Named<CpuRole> cpu_roles[] = {
    {"server", &CpuSpec::server},
    {"producer", &CpuSpec::producer},
    {"consumer", &CpuSpec::consumer},
};

constexpr CpuRole cpu_role(TargetKind node) {
  if (!is_client(node)) return &CpuSpec::server;
  return node == TargetKind::producer ? &CpuSpec::producer : &CpuSpec::consumer;
}

/// The hardware of `cluster`, which has a host.
JsonNode profile_document(const ClusterSpec& cluster);

}  // namespace faultline::scenario
