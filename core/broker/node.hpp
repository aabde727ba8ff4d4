#pragma once

#include "core/broker/auto_creator.hpp"
#include "core/broker/membership.hpp"
#include "core/broker/offsets_journal.hpp"
#include "core/group/coordinator.hpp"
#include "core/log/scrubber.hpp"
#include "core/replication/replicas.hpp"

namespace faultline::broker {

/// The parts of a broker that serve requests, wired together. Handlers work on these.
struct Node {
  Node(Runtime& its_runtime, const BrokerSettings& its_settings, log::LogStore& store,
       Membership& its_membership);

  const replication::ClusterImage& cluster() const { return replicas.cluster(); }

  Runtime& runtime;
  const BrokerSettings& settings;
  Membership& membership;
  replication::Replicas replicas;
  OffsetsJournal journal;
  group::Coordinator groups;
  AutoCreator auto_creator;
  log::Scrubber scrubber;
};

}  // namespace faultline::broker
