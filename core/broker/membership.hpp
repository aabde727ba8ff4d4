#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/controller/candidacy.hpp"
#include "core/controller/producer_ids.hpp"
#include "core/controller/registrar.hpp"

namespace faultline::broker {

/// A broker's place in ZooKeeper: its session, its registration, and its bid to be controller.
/// When the session expires it starts over, under a new broker epoch.
class Membership {
 public:
  /// See controller::Registration for `intact_since`.
  Membership(Runtime& runtime, const BrokerSettings& settings, BrokerEpoch intact_since,
             std::function<void(BrokerEpoch)> on_registered);

  /// None while it is not registered.
  BrokerEpoch epoch() const { return epoch_; }
  BrokerEpoch intact_since() const { return intact_since_; }
  /// Empty until the first registration.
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
  void on_registered(std::string cluster_id, BrokerEpoch epoch);

  Runtime& runtime_;
  const BrokerSettings& settings_;
  std::function<void(BrokerEpoch)> on_registered_;
  BrokerEpoch intact_since_;
  BrokerEpoch epoch_;
  std::string cluster_id_;

  std::unique_ptr<zookeeper::Client> zookeeper_;
  std::optional<controller::Registrar> registrar_;
  std::optional<controller::Candidacy> candidacy_;
  std::optional<controller::ProducerIds> producer_ids_;
};

}  // namespace faultline::broker
