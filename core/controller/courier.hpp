#pragma once

#include <functional>

#include "core/client/broker_connection.hpp"
#include "core/controller/view.hpp"
#include "core/settings/broker_settings.hpp"
#include "core/wire/messages/update_cluster.hpp"

namespace faultline::controller {

/// The topics and partitions that changed after `told`; all of them if a topic has gone since.
wire::UpdateClusterRequest changes_since(Revision told, const View& view);

/// Brings one registration of one broker up to date. It queues nothing: each attempt sends whatever
/// the broker has not acknowledged, as it stands by then.
class Courier {
 public:
  struct Office {
    /// The update for a broker that has acknowledged the given revision, if it lacks anything.
    std::function<std::optional<wire::UpdateClusterRequest>(BrokerId, Revision)> next_update;
    std::function<void(const wire::BrokerInfo&, const wire::UpdateClusterResponse&)> on_delivered;
  };

  Courier(Runtime& runtime, const BrokerSettings& settings, wire::BrokerInfo broker, Office office);

  BrokerEpoch broker_epoch() const { return broker_.epoch; }
  /// Call it whenever the view has changed.
  void deliver();

 private:
  wire::BrokerInfo broker_;
  Office office_;
  Duration timeout_;
  client::BrokerConnection connection_;
  Revision told_ = 0;
  Handle in_flight_;
  Retry retry_;
};

}  // namespace faultline::controller
