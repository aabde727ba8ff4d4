#include "core/replication/replicas.hpp"

#include <algorithm>

#include "core/runtime/events.hpp"

namespace faultline::replication {

using wire::ErrorCode;

namespace {

/// The topics that there will be after `update`, unless they are the ones `held`.
std::optional<log::LogStore::TopicIds> other_topics(const wire::UpdateClusterRequest& update,
                                                    const log::LogStore::TopicIds& held) {
  const bool all_held = std::ranges::all_of(update.topics, [&](const auto& topic) {
    const auto found = held.find(topic.name);
    return found != held.end() && found->second == topic.id;
  });
  if (all_held && (!update.whole || update.topics.size() == held.size())) return std::nullopt;
  auto topics = update.whole ? log::LogStore::TopicIds() : held;
  for (const auto& topic : update.topics) topics[topic.name] = topic.id;
  return topics;
}

}  // namespace

Replicas::Replicas(Runtime& runtime, const BrokerSettings& settings, log::LogStore& store,
                   RoleHandler on_role_change)
    : store_(store),
      on_role_change_(std::move(on_role_change)),
      context_{runtime, settings, cluster_, [this](Replica& replica) { propose(replica); }},
      controller_(runtime, settings.broker_id, settings.controller_socket_timeout, cluster_),
      proposal_retry_(runtime, {10ms, 500ms}, [this] { send_proposals(); }),
      retention_check_(runtime.clock(), [this] { enforce_retention(); }) {
  retention_check_.start(std::min<Duration>(settings.log_retention_check_interval, 30s));
}

void Replicas::handle(wire::UpdateClusterRequest update,
                      Callback<wire::UpdateClusterResponse> reply) {
  Runtime& runtime = context_.runtime;
  if (update.broker_epoch != broker_epoch_) {
    runtime.probe("replication.update-for-another-registration");
    return reply({ErrorCode::stale_broker_epoch});
  }
  if (changing_topics_.pending() || runtime.perturbed("broker.cluster-update-is-put-off")) {
    return reply({ErrorCode::operation_not_attempted});
  }
  switch (cluster_.fit_of(update)) {
    case ClusterImage::Fit::deposed:
      runtime.probe("replication.update-from-deposed-controller");
      return reply({ErrorCode::stale_controller_epoch});
    case ClusterImage::Fit::lacks_basis: return reply({ErrorCode::invalid_request});
    case ClusterImage::Fit::overtaken:
      runtime.probe("replication.update-arrives-twice");
      return reply(report_struck_replicas(update));
    case ClusterImage::Fit::next: break;
  }
  if (auto topics = other_topics(update, store_.topic_ids())) {
    drop_replicas_outside(*topics);
    changing_topics_ = store_.keep_only(
        std::move(*topics), [this, update = std::move(update), reply = std::move(reply)]() mutable {
          handle(std::move(update), std::move(reply));
        });
    return;
  }
  apply(update);
  release_listeners();
  reply(report_struck_replicas(update));
}

Handle Replicas::when_told(wire::ClusterVersion version, Callback<> done) {
  if (cluster_.version() >= version) return context_.runtime.clock().soon(std::move(done));
  return listeners_.emplace_back(version, std::move(done)).second.handle();
}

void Replicas::release_listeners() {
  for (auto& [version, done] : std::exchange(listeners_, {})) {
    if (cluster_.version() >= version) done();
    if (done.pending()) listeners_.emplace_back(version, std::move(done));
  }
}

Result<Replica*, ErrorCode> Replicas::find(const TopicPartition& partition) {
  const auto found = replicas_.find(partition);
  if (found != replicas_.end()) return &found->second;
  const bool exists = cluster_.partition(partition.topic, partition.partition) != nullptr;
  return exists ? ErrorCode::not_leader_or_follower : ErrorCode::unknown_topic_or_partition;
}

Result<Replica*, ErrorCode> Replicas::leader_of(const TopicPartition& partition,
                                                LeaderEpoch epoch) {
  const auto replica = find(partition);
  if (!replica) return replica;
  if (const auto error = (*replica)->check_leader(epoch); error != ErrorCode::none) return error;
  return replica;
}

void Replicas::apply(const wire::UpdateClusterRequest& update) {
  const bool brokers_changed = update.brokers != cluster_.brokers();
  cluster_.apply(update);
  controller_.follow_controller();
  // Leaders count a follower's progress by its registration, so a new one has to fetch afresh.
  if (std::exchange(fetching_as_, broker_epoch_) != broker_epoch_) fetchers_.clear();
  for (const auto& topic : update.topics) apply_topic(topic);
  if (brokers_changed) {
    for (auto& [name, replica] : replicas_) {
      replica.review_isr();
      follow_leader(replica);
    }
  }
  std::erase_if(fetchers_, [](const auto& entry) { return entry.second.empty(); });
}

void Replicas::apply_topic(const wire::UpdateClusterRequest::Topic& topic) {
  const BrokerSettings& settings = context_.settings;
  const auto resolved =
      parse_topic_settings(cluster_.topic(topic.name)->config, settings.topic_defaults);
  if (!resolved) {
    return context_.runtime.exit(
        ExitStatus::failed,
        fmt::format("topic {} has a setting that this broker cannot apply: {}: {}", topic.name,
                    resolved.error().name, resolved.error().problem));
  }
  context_.runtime.charge(Work::partition, topic.partitions.size());
  for (const wire::PartitionState& state : topic.partitions) {
    if (!wire::contains(state.replicas, settings.broker_id)) continue;
    const TopicPartition name{topic.name, state.index};
    log::Log& log = store_.get_or_create(name);
    log.configure(*resolved);
    Replica& replica = replicas_.try_emplace(name, context_, log, topic.id).first->second;
    const BrokerId old_leader = replica.leader();
    if (!replica.update(state, topic.min_isr)) continue;
    stop_following(name, old_leader);
    follow_leader(replica);
    on_role_change_(replica);
  }
}

void Replicas::drop_replicas_outside(const log::LogStore::TopicIds& topics) {
  for (auto next = replicas_.begin(); next != replicas_.end();) {
    const auto entry = next++;
    auto& [name, replica] = *entry;
    const auto topic = topics.find(name.topic);
    if (topic != topics.end() && topic->second == replica.topic_id()) continue;
    stop_following(name, replica.leader());
    replica.resign();
    on_role_change_(replica);
    replicas_.erase(entry);
  }
}

void Replicas::follow_leader(Replica& replica) {
  const wire::BrokerInfo* leader = cluster_.broker(replica.leader());
  if (replica.leads() || leader == nullptr) return;
  Fetcher& fetcher =
      fetchers_.try_emplace(leader->id, context_, broker_epoch_, leader->for_brokers).first->second;
  fetcher.move_to(leader->for_brokers);
  fetcher.add(replica);
}

void Replicas::stop_following(const TopicPartition& partition, BrokerId leader) {
  const auto fetcher = fetchers_.find(leader);
  if (fetcher != fetchers_.end()) fetcher->second.remove(partition);
}

wire::UpdateClusterResponse Replicas::report_struck_replicas(
    const wire::UpdateClusterRequest& update) {
  wire::UpdateClusterResponse response;
  for (const auto& topic : update.topics) {
    for (const wire::PartitionState& state : topic.partitions) {
      if (state.leader.valid() || !wire::contains(state.struck, context_.settings.broker_id))
        continue;
      const auto found = replicas_.find({topic.name, state.index});
      if (found == replicas_.end() || found->second.leader_epoch() != state.leader_epoch) continue;
      context_.runtime.probe("replication.struck-replica-reports");
      response.struck_replicas.push_back(
          {found->first, state.leader_epoch, found->second.log_end()});
    }
  }
  return response;
}

void Replicas::propose(Replica& replica) {
  Runtime& runtime = context_.runtime;
  runtime.observe(event::IsrProposed{replica.name(), replica.open_proposal()->joiner});
  proposing_.insert(replica.name());
  if (proposal_.pending()) return;
  proposal_ = runtime.clock().after(runtime.perturbing_delay("broker.isr-proposal-waits"),
                                    [this] { send_proposals(); });
}

void Replicas::send_proposals() {
  if (proposal_.pending() || proposal_retry_.waiting()) return;
  wire::ProposeIsrRequest request{.controller_epoch = cluster_.controller_epoch()};
  for (const TopicPartition& name : proposing_) {
    const auto found = replicas_.find(name);
    if (found == replicas_.end()) continue;
    if (auto proposal = found->second.open_proposal())
      request.proposals.push_back(std::move(*proposal));
  }
  auto sent = std::exchange(proposing_, {});
  if (request.proposals.empty()) return;
  proposal_ = controller_.send(request, [this, sent = std::move(sent)](const auto& response) {
    if (!response || response->error_code != ErrorCode::none) {
      context_.runtime.probe("replication.isr-proposal-resent");
      proposing_.insert(sent.begin(), sent.end());
      return proposal_retry_.later();
    }
    proposal_retry_.reset();
    send_proposals();
  });
}

void Replicas::enforce_retention() {
  for (auto& [name, replica] : replicas_) replica.log().enforce_retention(replica.high_watermark());
  retention_check_.start(context_.settings.log_retention_check_interval);
}

}  // namespace faultline::replication
