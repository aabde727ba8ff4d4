#pragma once

#include <map>

#include "core/client/consumer/assigned_partitions.hpp"
#include "core/client/coordinator_link.hpp"
#include "core/wire/messages/list_offsets.hpp"
#include "core/wire/messages/offset_fetch.hpp"
#include "core/wire/messages/offset_for_leader_epoch.hpp"

namespace faultline::client {

/// Finds where to read each partition from: the committed offset, else one end of the log. Under a
/// new leader it checks that the log still holds what was read so far (KIP-320).
class Positioner {
 public:
  Positioner(ConsumerContext& context, AssignedPartitions& partitions, CoordinatorLink& coordinator)
      : context_(context), partitions_(partitions), coordinator_(coordinator) {}

  /// While `rebalancing`, a request to the coordinator would only time out behind the JoinGroup.
  void advance(bool rebalancing);

 private:
  using Partitions = AssignedPartitions::Partitions;

  /// What there is to ask of one leader.
  struct Questions {
    Partitions ends;
    Partitions validations;
  };

  /// Sends a request about the partitions of `inquiry`, and passes on the answer for each of them
  /// that has not moved on meanwhile.
  template <class Request>
  Handle ask(BrokerId leader, const Request& request, InquiryId inquiry);

  void ask_for_commits(const Partitions& partitions);
  void on_commit(AssignedPartition& partition, const wire::OffsetFetchResponse::Partition& answer);
  Handle ask_for_ends(BrokerId leader, const Partitions& partitions);
  void on_answer(AssignedPartition& partition, const wire::ListOffsetsResponse::Partition& answer);
  Handle ask_to_validate(BrokerId leader, const Partitions& partitions);
  void on_answer(AssignedPartition& partition,
                 const wire::OffsetForLeaderEpochResponse::Partition& answer);
  void settle(AssignedPartition& partition, Position position, PositionCause cause);

  ConsumerContext& context_;
  AssignedPartitions& partitions_;
  CoordinatorLink& coordinator_;
  Handle to_coordinator_;
  std::map<BrokerId, Handle> to_leaders_;
};

}  // namespace faultline::client
