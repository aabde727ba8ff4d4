#pragma once

#include <memory>
#include <vector>

#include "core/client/admin/admin.hpp"
#include "core/runtime/runtime.hpp"
#include "core/zookeeper/client.hpp"
#include "scenarios/model/scenario.hpp"

/// What the harness does to a cluster through its protocols, as an operator would. Each errand is a
/// process that exits cleanly when it has succeeded, and otherwise as failed, with the reason.
namespace faultline::scenario {

client::Admin::NewTopic new_topic(const TopicSpec& spec);

/// Waits until all brokers have joined, so that replicas are placed on all, and creates the topics.
std::unique_ptr<Service> create_topics(Runtime& runtime, const Scenario& scenario,
                                       std::vector<Endpoint> bootstrap_servers);

/// How long after that every follower is fetching. A fetch of an empty log leaves no event, but by
/// then one that asked before its leader had heard of the partition has asked again. Huge back-offs
/// are not waited out.
inline Duration time_for_followers(const Scenario& scenario) {
  const BrokerSettings& broker = scenario.cluster.broker;
  return std::min<Duration>(broker.replica_fetch_backoff + broker.replica_fetch_wait_max, 1min);
}

/// Takes over the session in `options.resume` and closes it. Its owner finds it expired. It fails
/// if the session was over already, or if the ensemble has no quorum for a session time-out.
std::unique_ptr<Service> expire_session(Runtime& runtime, zookeeper::ClientOptions options);

/// Deletes /controller, which forces an election. It fails if there is no controller, or if the
/// ensemble has no quorum for a session time-out.
std::unique_ptr<Service> depose_controller(Runtime& runtime,
                                           const zookeeper::ClientOptions& options);

}  // namespace faultline::scenario
