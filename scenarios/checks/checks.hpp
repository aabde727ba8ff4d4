#pragma once

#include <memory>

#include "scenarios/checks/check.hpp"
#include "scenarios/checks/evidence.hpp"
#include "scenarios/checks/meter.hpp"

/// Each of these checks lives in the file of its name.
namespace faultline::scenario {

/// Every acknowledged or consumed record is in the final log at its offset, unless retention took
/// it. Counts the lost records on `meter`.
std::unique_ptr<Check> check_durability(const Evidence& evidence, Findings& findings, Meter& meter);

/// Each producer's records keep their order in a partition; consumers see offsets rise with none
/// skipped; a latest offset given to a client never falls; a key stays on its partition.
std::unique_ptr<Check> check_ordering(const Evidence& evidence, Findings& findings);

/// No record is in the final log twice. Counts the extra copies on `meter`.
std::unique_ptr<Check> check_duplicates(const Evidence& evidence, Findings& findings, Meter& meter);

/// What is read or copied was written, byte for byte, and one offset never shows two records.
std::unique_ptr<Check> check_integrity(const Evidence& evidence, Findings& findings);

/// Replicas agree below the high watermark; an epoch has one leader; no log starts above the high
/// watermark.
std::unique_ptr<Check> check_replicas(const Evidence& evidence, Findings& findings);

/// A generation gives each partition one owner, and a group gets every retained record from its
/// first position on.
std::unique_ptr<Check> check_consumer_groups(const Evidence& evidence, Findings& findings);

/// The rest of consumer-groups: an acknowledged commit is not lost.
std::unique_ptr<Check> check_commits(const Evidence& evidence, Findings& findings);

/// Throughput, latency and availability: the scenario's `expect` figures are met.
std::unique_ptr<Check> check_figures(const Evidence& evidence, Findings& findings,
                                     const Meter& meter);

}  // namespace faultline::scenario
