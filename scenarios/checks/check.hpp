#pragma once

#include <span>
#include <string>

#include "core/runtime/events.hpp"
#include "scenarios/checks/catalog.hpp"
#include "scenarios/checks/finding.hpp"
#include "scenarios/checks/ledger.hpp"
#include "scenarios/workload/history.hpp"

namespace faultline::scenario {

/// One consumer, at one offset of a partition that its group reads.
struct Cursor {
  /// None for an operator who resets the group's offsets.
  ConsumerLife consumer;
  PartitionIndex partition = 0;
  SubscriptionIndex subscription = 0;
  Offset offset;
  /// The one that a commit is part of, if any.
  TransactionId transaction;
};

/// A check hears of each thing as it happens, keeps what it needs, and tells the Findings that it
/// was built with. It never throws. The Evidence is up to date before each call. judge.cpp lists
/// the checks.
class Check : public Observer {
 public:
  void observe(const Event& /*event*/) override {}
  /// The catalog has gained partitions.
  virtual void grow() {}
  /// A process ended, and with it all that it held in memory. `node` is like "zookeeper-1".
  virtual void node_exited(const std::string& /*node*/) {}

  // What clients report. See History.
  virtual void acknowledged(RecordId /*record*/) {}
  virtual void assigned(ConsumerLife /*consumer*/, std::span<const SubscriptionIndex> /*owned*/) {}
  virtual void positioned(const Cursor& /*cursor*/, PositionSource /*source*/) {}
  virtual void polled(const Cursor& /*cursor*/, const RecordContent& /*record*/) {}
  virtual void commit_attempted(CommitId /*commit*/, const Cursor& /*cursor*/) {}
  virtual void commit_acknowledged(CommitId /*commit*/, const Cursor& /*cursor*/) {}

  /// A record of the final log.
  virtual void stored(PartitionIndex /*partition*/, Offset /*offset*/,
                      const RecordContent& /*record*/, Fate /*fate*/) {}

  /// The run is over: judge what can only be judged at the end. Not called if it was cut short.
  virtual void finish() {}
};

}  // namespace faultline::scenario
