#pragma once

#include "core/controller/plan.hpp"
#include "core/controller/topic_design.hpp"
#include "core/wire/messages/alter_partition_reassignments.hpp"
#include "core/wire/messages/elect_leaders.hpp"
#include "core/wire/messages/incremental_alter_configs.hpp"

/// What operators ask of a live cluster. An order is checked against the view and the orders before
/// it, and is either refused, which changes nothing, or added to the requests for the next plan.
namespace faultline::controller {

using Verdict = std::optional<Refusal>;

Verdict order_partitions(const wire::CreatePartitionsRequest::Topic& wanted, bool validate_only,
                         const View& view, Requests& requests);

/// One verdict for each of `wanted.partitions`.
std::vector<Verdict> order_reassignments(
    const wire::AlterPartitionReassignmentsRequest::Topic& wanted, const View& view,
    Requests& requests);

Verdict order_election(const TopicPartition& partition, wire::ElectionType type, const View& view,
                       Requests& requests);
/// How an election that was ordered came out, once the controller has settled.
Verdict election_result(const TopicPartition& partition, wire::ElectionType type, const View& view);

Verdict order_broker_config(const wire::IncrementalAlterConfigsRequest::Resource& wanted,
                            bool replace, bool validate_only, const View& view, Requests& requests);

/// Null unless brokers have been told of it.
const PartitionState* find_partition(const View& view, const TopicPartition& partition);

}  // namespace faultline::controller
