#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "faultline/scenario.hpp"
#include "scenarios/cluster/user_code.hpp"
#include "tools/api/life.hpp"

namespace faultline::api {

/// What a program has given for a scenario's `processes` and `checks`, by name.
struct Code {
  std::map<std::string, ApplicationFactory> processes;
  std::map<std::string, Scenario::Check> checks;
};

/// The whole of a process's simulated disk is its directory.
inline constexpr const char* simulated_directory = "/";

/// What stands behind an Outcome.
struct Remains {
  struct Log {
    Offset start;
    Payload batches;
  };

  const scenario::Scenario& scenario;
  /// Of the partitions that ended with a leader.
  std::map<TopicPartition, Log> logs;
  /// By instance.
  std::map<std::string, const sim::Machine*> machines;
  std::vector<Note> notes;
};

/// The user's code in one simulated run, which it outlives.
class Hosting final : public scenario::UserCode {
 public:
  /// `code` has all that `scenario` names.
  Hosting(const scenario::Scenario& scenario, const Code& code) : code_(code), remains_{scenario} {}

  std::unique_ptr<scenario::Application> start(const scenario::Stage& stage,
                                               const scenario::NodeSpec& node,
                                               const sim::Machine& machine, Runtime& runtime,
                                               scenario::Launch launch) override;
  bool drained(const scenario::Stage& stage) const override { return !backlog(stage); }
  void final_log(const TopicPartition& partition, Offset start, const Payload& batches) override;
  void check(const scenario::Stage& stage) override;

  const std::vector<Note>& notes() const { return remains_.notes; }

 private:
  class HostedLife;

  /// Something that a consumer is to read, and has not.
  std::optional<std::string> backlog(const scenario::Stage& stage) const;
  /// What keeps the run from settling.
  std::optional<std::string> unrest(const scenario::Stage& stage) const;

  const Code& code_;
  Remains remains_;
  /// Those that have yet to end, in the order that they began.
  std::map<std::uint64_t, const Life*> lives_;
  std::uint64_t lives_begun_ = 0;
};

}  // namespace faultline::api
