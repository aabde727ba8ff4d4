#pragma once

#include "scenarios/checks/chronicle.hpp"
#include "scenarios/checks/judge.hpp"

namespace faultline::scenario {

/// Follows a run beside the checks, and has no say in the verdict. It hears of an event before the
/// Evidence does, to see what the event changes, and of everything else afterwards.
class Spectator : public Observer {
 public:
  /// `evidence` lasts until finish() has returned.
  virtual void begin(const Evidence& evidence) = 0;

  virtual void node_started(const std::string& node) = 0;
  virtual void node_exited(const std::string& node, NodeExit how, std::string_view reason) = 0;

  virtual void sent() = 0;
  /// The record was acknowledged, or has failed.
  virtual void answered(RecordId record) = 0;
  /// To a group that had not been given it before.
  virtual void delivered(RecordId record) = 0;
  /// How many acknowledged records a group has yet to read.
  virtual void lags(GroupIndex group, std::int64_t records) = 0;
  /// The durability check counts this record as lost.
  virtual void lost(const Sighting& sighting) = 0;

  /// Nothing follows it.
  virtual void finish(const RunResult& result, const Chronicle& chronicle) = 0;
};

}  // namespace faultline::scenario
