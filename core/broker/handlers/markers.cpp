#include "core/broker/handlers/coordination.hpp"
#include "core/broker/handlers/handlers.hpp"

namespace faultline::broker {
namespace {

using wire::WriteTxnMarkersRequest;

/// A response, some of whose markers may still wait for their replicas.
struct PendingMarkers {
  wire::WriteTxnMarkersResponse response;
  /// The handler counts as one, so that no answer leaves before it has been through the request.
  std::size_t waiting = 1;
};

void end_wait(Caller& caller, PendingMarkers& pending) {
  if (--pending.waiting == 0) caller.reply<WriteTxnMarkersRequest>(pending.response);
}

/// `done` may run inside the call.
void write_marker(Node& node, Caller& caller, const wire::Marker& marker,
                  const TopicPartition& partition, LeaderEpoch leader_epoch,
                  Callback<ErrorCode> done) {
  if (!marker.producer.valid() || !marker.epoch.valid()) return done(ErrorCode::invalid_request);
  if (node.runtime.perturbed("broker.marker-is-refused")) {
    return done(ErrorCode::not_leader_or_follower);
  }
  const auto leader = node.replicas.leader_of(partition, leader_epoch);
  if (!leader) return done(leader.error());
  if (partition.topic == offsets_topic) {
    return node.groups.write_marker(partition.partition, marker,
                                    within_request(caller, std::move(done)));
  }
  const auto appended = (*leader)->append_marker(marker);
  if (!appended) return done(appended.error());
  caller.scope().keep((*leader)->await(appended->end, replication::Acks::all, std::move(done)));
}

void write_markers(Node& node, Caller& caller, const wire::Marker& marker,
                   const WriteTxnMarkersRequest::Topic& topic,
                   const std::shared_ptr<PendingMarkers>& pending,
                   wire::WriteTxnMarkersResponse::Topic& outcomes) {
  const auto& indexes = topic.partition_indexes;
  std::vector<LeaderEpoch> epochs = topic.leader_epochs.value_or(std::vector<LeaderEpoch>());
  epochs.resize(indexes.size());
  outcomes.name = topic.name;
  outcomes.partitions.resize(indexes.size());
  for (std::size_t at = 0; at < indexes.size(); ++at) {
    auto& outcome = outcomes.partitions[at];
    outcome = {indexes[at], ErrorCode::request_timed_out};  // unless the wait ends first
    ++pending->waiting;
    write_marker(node, caller, marker, {topic.name, indexes[at]}, epochs[at],
                 [&caller, pending, &outcome](ErrorCode error) {
                   outcome.error_code = error;
                   end_wait(caller, *pending);
                 });
  }
  node.runtime.charge(Work::partition, indexes.size());
}

}  // namespace

void serve_write_txn_markers(Node& node, Caller& caller, WriteTxnMarkersRequest& request) {
  if (caller.audience() == Audience::brokers && request.serial &&
      !node.gate.admit(*request.serial)) {
    return caller.hang_up("later markers have overtaken these");
  }
  const auto pending = std::make_shared<PendingMarkers>();
  // Waiters point into these lists, which are therefore sized first.
  pending->response.markers.resize(request.markers.size());
  auto outcomes = pending->response.markers.begin();
  for (const auto& [producer, epoch, committed, topics, coordinator_epoch] : request.markers) {
    outcomes->producer_id = producer;
    outcomes->topics.resize(topics.size());
    for (std::size_t at = 0; at < topics.size(); ++at) {
      write_markers(node, caller, {producer, epoch, committed, coordinator_epoch}, topics[at],
                    pending, outcomes->topics[at]);
    }
    ++outcomes;
  }
  caller.set_timeout(node.settings.request_timeout, [&caller, pending] {
    caller.reply<WriteTxnMarkersRequest>(pending->response);
  });
  end_wait(caller, *pending);
}

}  // namespace faultline::broker
