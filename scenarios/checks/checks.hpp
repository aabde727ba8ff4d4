#pragma once

#include <memory>

#include "scenarios/checks/check.hpp"
#include "scenarios/checks/evidence.hpp"
#include "scenarios/checks/hindsight.hpp"
#include "scenarios/checks/meter.hpp"

/// Each of these checks lives in the file of its name.
namespace faultline::scenario {

class GuestWrites;

/// Every acknowledged or consumed record is in the final log at its offset, unless retention or
/// compaction took it. Counts the lost records on `meter`.
std::unique_ptr<Check> check_durability(const Evidence& evidence, const Hindsight& hindsight,
                                        Findings& findings, Meter& meter);

/// Each producer's records keep their order in a partition; consumers see offsets rise with none
/// skipped; a latest offset given to a client never falls; a key stays on its partition.
std::unique_ptr<Check> check_ordering(const Evidence& evidence, const Hindsight& hindsight,
                                      Findings& findings);

/// No record is in the final log twice, aborted copies aside. Counts the extra copies on `meter`.
std::unique_ptr<Check> check_duplicates(const Evidence& evidence, Findings& findings, Meter& meter);

/// Those two for guests: their records keep the order of their sequence numbers, and those that an
/// `id_header` names are in the final log once, in the order in which they were first sent.
std::unique_ptr<Check> check_resends(const Evidence& evidence, const GuestWrites& writes,
                                     Findings& findings, Meter& meter);

/// What is read or copied was written, byte for byte, and one offset never shows two records.
std::unique_ptr<Check> check_integrity(const Evidence& evidence, Findings& findings);

/// Replicas agree below the high watermark; an epoch has one leader; no log starts above the high
/// watermark.
std::unique_ptr<Check> check_replicas(const Evidence& evidence, Findings& findings);

/// A generation gives each partition one owner, and a group gets every retained record from its
/// first position on.
std::unique_ptr<Check> check_consumer_groups(const Evidence& evidence, const Hindsight& hindsight,
                                             Findings& findings);

/// The rest of consumer-groups: an acknowledged commit is not lost.
std::unique_ptr<Check> check_commits(const Evidence& evidence, Findings& findings);

/// A transaction is all or nothing, as its producer was told, and read_committed sees no record
/// that is aborted or open. Whether every transaction ends is for Liveness to say.
std::unique_ptr<Check> check_transactions(const Evidence& evidence, const Hindsight& hindsight,
                                          Findings& findings);

/// Each record that a pipeline has committed past reaches its output, and only once. Counts the
/// extra outputs on `meter`.
std::unique_ptr<Check> check_pipelines(const Evidence& evidence, const Hindsight& hindsight,
                                       Findings& findings, Meter& meter);

/// Throughput, latency and availability: the scenario's `expect` figures are met.
std::unique_ptr<Check> check_figures(const Evidence& evidence, Findings& findings,
                                     const Meter& meter);

}  // namespace faultline::scenario
