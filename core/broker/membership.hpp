#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/controller/candidacy.hpp"
#include "core/controller/cluster_finder.hpp"
#include "core/controller/producer_ids.hpp"
#include "core/controller/registrar.hpp"

namespace faultline::broker {

/// A broker's place in ZooKeeper: its session, its registration, and its bid to be controller.
/// When the session expires it starts over, under a new broker epoch.
class Membership {
 public:
  struct Handlers {
    /// ZooKeeper is reachable, and holds the right cluster.
    Callback<> on_cluster_found;
    std::function<void(BrokerEpoch)> on_registered;
  };

  /// A broker whose directory names a `cluster_id` joins no other cluster, but exits.
  Membership(Runtime& runtime, const BrokerSettings& settings, std::string cluster_id,
             Handlers handlers);

  /// Registers, once the cluster is found. See controller::Registration for `intact_since`.
  void enter(BrokerEpoch intact_since);

  /// None while it is not registered.
  BrokerEpoch epoch() const { return epoch_; }
  BrokerEpoch intact_since() const { return intact_since_; }
  const std::string& cluster_id() const { return cluster_id_; }

  /// Null unless this broker is the controller.
  controller::Controller* controller();
  controller::ProducerIds& producer_ids() { return *producer_ids_; }

  /// Closes the session, so that the cluster need not wait for it to expire. Nothing else may be
  /// called afterwards.
  Handle leave(Callback<> done);

 private:
  void open_session();
  void end_session();
  void on_cluster_found(const std::string& id);
  void register_if_ready();
  void on_registered(BrokerEpoch epoch);

  Runtime& runtime_;
  const BrokerSettings& settings_;
  std::string cluster_id_;
  Handlers handlers_;
  bool entered_ = false;
  BrokerEpoch intact_since_;
  BrokerEpoch epoch_;

  std::unique_ptr<zookeeper::Client> zookeeper_;
  /// Until this session has shown the right cluster.
  std::optional<controller::ClusterFinder> finder_;
  std::optional<controller::Registrar> registrar_;
  std::optional<controller::Candidacy> candidacy_;
  std::optional<controller::ProducerIds> producer_ids_;
};

}  // namespace faultline::broker
