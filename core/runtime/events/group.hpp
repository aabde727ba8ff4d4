#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/runtime/bytes.hpp"
#include "core/runtime/ids.hpp"

/// What group coordinators do.
namespace faultline::event {

struct RebalanceStarted {
  BrokerId coordinator;
  const std::string& group;
  std::string_view reason;
};

struct MemberAssignment {
  std::string member_id;
  /// As the group's leader sent it; the coordinator does not look inside.
  Bytes assignment;
};

/// A generation's assignment is stored, and the members are about to learn it.
struct GenerationSettled {
  BrokerId coordinator;
  const std::string& group;
  Generation generation;
  const std::vector<MemberAssignment>& members;
};

/// A committed offset outlived offsets.retention.minutes.
struct OffsetExpired {
  const std::string& group;
  const TopicPartition& partition;
};

using GroupEvents = std::variant<RebalanceStarted, GenerationSettled, OffsetExpired>;

}  // namespace faultline::event
