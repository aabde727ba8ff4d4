#pragma once

#include <deque>
#include <functional>
#include <set>
#include <string>

#include "core/client/admin/admin.hpp"
#include "scenarios/checks/judge.hpp"
#include "scenarios/cluster/roster.hpp"

namespace faultline::scenario {

/// What an operator works with.
struct Desk {
  Runtime& runtime;
  const Scenario& scenario;
  client::Admin& admin;
  Roster& roster;
  Judge& judge;
  /// The scenario's topics that exist, and are not being deleted.
  std::set<std::string> topics;
};

/// One operation, as a list of steps. A step is tried again after a pause until it has succeeded,
/// and takes the traces of its own earlier attempts for success.
class Procedure {
 public:
  /// `on_progress` hears that it has gone to the background, or ended.
  Procedure(Desk& desk, const Operation& operation, std::function<void()> on_progress);
  Procedure(const Procedure&) = delete;

  const Operation& operation() const { return operation_; }
  bool in_background() const { return in_background_; }
  bool ended() const { return steps_.empty(); }

 private:
  using Admin = client::Admin;

  // These add steps. plans.cpp has those that make up an operation.

  /// `attempt` ends with a call of conclude(), now or later.
  void add(std::function<void()> attempt) { steps_.push_back(std::move(attempt)); }
  void act(std::function<void()> action);
  void await(std::function<bool()> condition);
  void wait(Duration time);
  void go_to_background();

  void plan();
  void create_topic();
  void delete_topic();
  void add_partitions();
  void delete_records();
  void reassign();
  void elect_leaders();
  void add_broker();
  void retire_broker();
  void restart_brokers();
  void reset_offsets();

  void alter_topic(const std::string& topic, const std::vector<wire::ConfigEdit>& edits);
  void set_throttle(const std::set<std::string>& topics, bool on);
  void submit(Admin::Targets targets);
  void await_registration(BrokerId broker, bool registered);
  void await_full_isrs();
  /// Asks for `offsets_`, and calls `then` if every leader answered.
  void look_up_offsets(WallTime which, std::function<void()> then);

  void attempt_next();
  void conclude(bool succeeded);
  /// A callback for the admin client, which concludes with what `accepts` makes of an answer.
  auto concluding(auto accepts) {
    return [this, accepts = std::move(accepts)](const auto& result) {
      conclude(result && accepts(*result));
    };
  }

  Desk& desk_;
  Admin& admin_ = desk_.admin;
  const Operation& operation_;
  std::function<void()> on_progress_;
  std::deque<std::function<void()>> steps_;
  bool in_background_ = false;
  std::map<TopicPartition, Offset> offsets_;
  Handle call_;
};

}  // namespace faultline::scenario
