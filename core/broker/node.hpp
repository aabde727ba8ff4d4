#pragma once

#include "core/broker/auto_creator.hpp"
#include "core/broker/membership.hpp"
#include "core/broker/topic_journal.hpp"
#include "core/group/coordinator.hpp"
#include "core/log/scrubber.hpp"
#include "core/replication/replicas.hpp"
#include "core/transaction/coordinator.hpp"
#include "core/transaction/write_gate.hpp"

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
  TopicJournal offsets_journal;
  group::Coordinator groups;
  TopicJournal transactions_journal;
  transaction::Coordinator transactions;
  transaction::WriteGate gate;
  AutoCreator auto_creator;
  log::Scrubber scrubber;
};

}  // namespace faultline::broker
