#pragma once

#include "core/settings/names.hpp"
#include "scenarios/model/check_name.hpp"
#include "scenarios/model/fault.hpp"
#include "scenarios/model/operation.hpp"

// The words of a scenario file, for reading them and for printing them.

namespace faultline::scenario {

inline constexpr Named<FaultKind> fault_kinds[] = {
    {"kill", FaultKind::kill},
    {"stop", FaultKind::stop},
    {"power-loss", FaultKind::power_loss},
    {"wipe", FaultKind::wipe},
    {"pause", FaultKind::pause},
    {"expire-session", FaultKind::expire_session},
    {"depose", FaultKind::depose},
    {"clock-jump", FaultKind::clock_jump},
    {"network-partition", FaultKind::network_partition},
    {"slow-network", FaultKind::slow_network},
    {"packet-loss", FaultKind::packet_loss},
    {"reset-connections", FaultKind::reset_connections},
    {"slow-disk", FaultKind::slow_disk},
    {"disk-full", FaultKind::disk_full},
    {"disk-error", FaultKind::disk_error},
    {"corrupt", FaultKind::corrupt},
    {"stall", FaultKind::stall},
    {"zombie", FaultKind::zombie},
    {"perturb", FaultKind::perturb},
    {"drop-response", FaultKind::drop_response},
    {"error-response", FaultKind::error_response},
};

inline constexpr Named<OperationKind> operation_kinds[] = {
    {"create-topic", OperationKind::create_topic},
    {"delete-topic", OperationKind::delete_topic},
    {"add-partitions", OperationKind::add_partitions},
    {"set-config", OperationKind::set_config},
    {"delete-records", OperationKind::delete_records},
    {"reassign", OperationKind::reassign},
    {"elect-leaders", OperationKind::elect_leaders},
    {"add-broker", OperationKind::add_broker},
    {"retire-broker", OperationKind::retire_broker},
    {"rolling-restart", OperationKind::rolling_restart},
    {"reset-offsets", OperationKind::reset_offsets},
};

inline constexpr Named<MomentKind> moment_kinds[] = {
    {"leader-change", MomentKind::leader_change},
    {"isr-proposal", MomentKind::isr_proposal},
    {"isr-change", MomentKind::isr_change},
    {"truncation", MomentKind::truncation},
    {"reassignment", MomentKind::reassignment},
    {"compaction", MomentKind::compaction},
    {"controller-change", MomentKind::controller_change},
    {"broker-registration", MomentKind::broker_registration},
    {"rebalance", MomentKind::rebalance},
    {"transaction-decision", MomentKind::transaction_decision},
    {"zookeeper-election", MomentKind::zookeeper_election},
    {"zookeeper-sync", MomentKind::zookeeper_sync},
    {"disk-sync", MomentKind::disk_sync},
};

inline constexpr Named<TargetKind> target_kinds[] = {
    {"broker", TargetKind::broker},
    {"zookeeper", TargetKind::zookeeper},
    {"leader", TargetKind::leader},
    {"follower", TargetKind::follower},
    {"followers", TargetKind::followers},
    {"controller", TargetKind::controller},
    {"coordinator", TargetKind::coordinator},
    {"transaction-coordinator", TargetKind::transaction_coordinator},
    {"zookeeper-leader", TargetKind::zookeeper_leader},
    {"producer", TargetKind::producer},
    {"consumer", TargetKind::consumer},
    {"pipeline", TargetKind::pipeline},
    {"process", TargetKind::process},
    {"client", TargetKind::client},
    {"outside", TargetKind::outside},
    {"rack", TargetKind::rack},
    {"brokers", TargetKind::brokers},
    {"zookeepers", TargetKind::zookeepers},
    {"clients", TargetKind::clients},
    {"subject", TargetKind::subject},
};

/// What follows a target's word: nothing, "-N", ":NAME" or ":TOPIC-N".
enum class TargetForm : std::uint8_t { plain, numbered, named, partition };

constexpr TargetForm form_of(TargetKind kind) {
  switch (kind) {
    case TargetKind::broker:
    case TargetKind::zookeeper: return TargetForm::numbered;
    case TargetKind::leader:
    case TargetKind::follower:
    case TargetKind::followers: return TargetForm::partition;
    case TargetKind::coordinator:
    case TargetKind::transaction_coordinator:
    case TargetKind::pipeline:
    case TargetKind::producer:
    case TargetKind::consumer:
    case TargetKind::process:
    case TargetKind::client:
    case TargetKind::rack: return TargetForm::named;
    default: return TargetForm::plain;
  }
}

inline constexpr Named<CheckName> check_names[] = {
    {"durability", CheckName::durability},     {"ordering", CheckName::ordering},
    {"duplicates", CheckName::duplicates},     {"integrity", CheckName::integrity},
    {"replicas", CheckName::replicas},         {"consumer-groups", CheckName::consumer_groups},
    {"coordination", CheckName::coordination}, {"transactions", CheckName::transactions},
    {"liveness", CheckName::liveness},         {"assertion", CheckName::assertion},
    {"throughput", CheckName::throughput},     {"latency", CheckName::latency},
    {"availability", CheckName::availability}, {"application", CheckName::application},
};

}  // namespace faultline::scenario
