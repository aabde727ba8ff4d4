#pragma once

#include <functional>
#include <map>
#include <vector>

#include "core/controller/config_rules.hpp"
#include "core/controller/courier.hpp"
#include "core/controller/plan.hpp"
#include "core/controller/topic_design.hpp"
#include "core/controller/view_reader.hpp"
#include "core/controller/writes.hpp"
#include "core/wire/messages/controlled_shutdown.hpp"

namespace faultline::controller {

/// One term of the controller: a loop that reads ZooKeeper, plans, writes the plan in one fenced
/// multi, and tells the brokers. Requests only add to what the next plan sees.
///
/// Any failure ends the term, a lost connection included. The next term's election then fences a
/// write whose outcome is unknown, and its view is read afresh, so there is nothing to repair.
class Controller {
 public:
  /// `on_failure` is expected to call resign() and destroy the controller.
  Controller(Runtime& runtime, zookeeper::Client& zookeeper, const BrokerSettings& settings,
             Term term, std::function<void()> on_failure);

  ControllerEpoch epoch() const { return term_.epoch; }
  /// Of the latest description that it has for the brokers.
  wire::ClusterVersion version() const { return {term_.epoch, view_.revision}; }
  /// Whether it has read ZooKeeper. Until then it takes no requests.
  bool ready() const { return ready_; }
  void on_brokers_changed();
  /// Gives not_controller to all who wait.
  void resign();

  void propose(std::vector<wire::IsrProposal> proposals);
  [[nodiscard]] wire::ErrorCode begin_shutdown(BrokerId broker, BrokerEpoch epoch);
  /// The replicated partitions that `broker` leads.
  std::int32_t leaderships_of(BrokerId broker) const;
  Result<Topic, Refusal> design(const wire::CreateTopicsRequest::Topic& wanted);
  void create(const std::string& name, Topic topic);
  /// The topic's settings after `edits`, and after all that were asked for before unless these
  /// `replace` them.
  Result<NewConfig, Refusal> redesign(const std::string& name,
                                      const std::vector<wire::ConfigEdit>& edits,
                                      bool replace) const;
  void reconfigure(const std::string& name, NewConfig config);
  /// Finds a topic by its name, or without one by its id, and gives its name and id.
  Result<std::pair<std::string, Uuid>, Refusal> remove(const std::optional<std::string>& name,
                                                       const Uuid& id);

  /// For the functions of core/controller/orders.hpp. Follow them with when_settled().
  const View& view() const { return view_; }
  Requests& requests() { return requests_; }

  /// Runs `done` once ZooKeeper reflects all that was asked so far.
  Handle when_settled(Callback<wire::ErrorCode> done);

 private:
  void on_loaded();
  void reconcile_soon();
  void reconcile();
  void reread_registrations();
  void commit(Plan plan);
  void note_reassignment(const std::string& topic, const PartitionState& next);
  void note_decisions(const Plan& plan);
  void settle();
  void fail(std::string_view why);

  void tell_brokers();
  std::optional<wire::UpdateClusterRequest> next_update(BrokerId broker, Revision told) const;
  void on_delivered(const wire::BrokerInfo& broker, const wire::UpdateClusterResponse& response);
  void report(const std::string& topic, const PartitionState& state);

  Runtime& runtime_;
  zookeeper::Client& zookeeper_;
  const BrokerSettings& settings_;
  Term term_;
  std::function<void()> on_failure_;

  View view_;
  Requests requests_;
  ViewReader reader_;
  bool ready_ = false;
  bool registrations_stale_ = false;
  /// The loop's one step that is under way.
  Handle step_;
  std::vector<Callback<wire::ErrorCode>> waiting_;
  std::map<BrokerId, Courier> couriers_;
  Timer rebalance_;
};

}  // namespace faultline::controller
