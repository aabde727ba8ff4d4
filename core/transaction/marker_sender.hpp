#pragma once

#include <map>
#include <memory>
#include <vector>

#include "core/settings/broker_settings.hpp"
#include "core/transaction/peers.hpp"
#include "core/wire/marker.hpp"
#include "core/wire/messages/write_txn_markers.hpp"

namespace faultline::transaction {

/// Takes markers to the leaders of their partitions, and never gives up while a partition exists.
/// One request is out to a broker at a time, and all that gathers meanwhile goes in the next.
class MarkerSender {
 public:
  /// `settings` and `cluster` have to outlive it.
  MarkerSender(Runtime& runtime, const BrokerSettings& settings,
               const replication::ClusterImage& cluster);

  /// Answers once the marker is committed in all of `partitions`. Dropping the handle stops the
  /// retries.
  Handle send(const wire::Marker& marker, const std::vector<TopicPartition>& partitions,
              Callback<> done);

 private:
  struct Job {
    wire::Marker marker;
    std::size_t partitions_left;
    Callback<> done;
  };

  /// One marker for one partition.
  struct Errand {
    std::shared_ptr<Job> job;
    TopicPartition partition;
    LeaderEpoch leader_epoch;
  };
  using Errands = std::vector<Errand>;

  struct Destination {
    Handle request;
    Errands waiting;
  };

  void dispatch_soon(Errands errands);
  void dispatch();
  void send_to(BrokerId broker);
  void on_response(const Result<wire::WriteTxnMarkersResponse>& response, Errands sent);
  void retry(Errand errand);
  static void finish(const Errand& errand);

  Runtime& runtime_;
  const BrokerSettings& settings_;
  const replication::ClusterImage& cluster_;
  Peers peers_;
  wire::MarkerSerial serial_;

  Errands ready_;
  Errands failed_;
  std::map<BrokerId, Destination> destinations_;
  Handle dispatching_;
  Retry retry_;
  Scope scope_;
};

}  // namespace faultline::transaction
