#include "core/replication/replicas.hpp"

#include <algorithm>

#include "core/runtime/events.hpp"
#include "core/settings/declaration.hpp"
#include "core/settings/stored_settings.hpp"
#include "core/settings/text.hpp"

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

std::int64_t rate_in_force(std::string_view name, const ClusterImage::BrokerConfig& config,
                           std::int64_t from_file) {
  for (const Properties* level : {&config.own, &config.shared}) {
    const auto found = level->find(name);
    if (found == level->end()) continue;
    if (const auto rate = settings::parse_integer(trim(found->second), 0, INT64_MAX)) return *rate;
  }
  return from_file;
}

}  // namespace

Replicas::Replicas(Runtime& runtime, const BrokerSettings& settings, log::LogStore& store,
                   RoleHandler on_role_change)
    : store_(store),
      on_role_change_(std::move(on_role_change)),
      context_{
          runtime,          settings,           cluster_,
          leader_throttle_, follower_throttle_, [this](Replica& replica) { propose(replica); }},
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
  auto topics = other_topics(update, store_.topic_ids());
  // A log that a crash brings back must not pass for that of a later topic of its name.
  if (!removals_.empty() && (topics || needs_log_being_removed(update))) {
    runtime.probe("replication.update-waits-for-a-removal");
    return reply({ErrorCode::operation_not_attempted});
  }
  if (topics) {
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
  const auto found = index_.find(partition);
  if (found != index_.end()) return found->second;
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
  set_throttle_rates();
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
  auto resolved =
      parse_stored_topic_settings(cluster_.topic(topic.name)->config, settings.topic_defaults);
  if (!resolved) {
    return context_.runtime.exit(
        ExitStatus::failed,
        fmt::format("topic {} has a setting that this broker cannot apply: {}: {}", topic.name,
                    resolved.error().name, resolved.error().problem));
  }
  // They can be long, and no log needs a copy.
  const ThrottledReplicas as_leader = std::exchange(resolved->leader_throttled_replicas, {});
  const ThrottledReplicas as_follower = std::exchange(resolved->follower_throttled_replicas, {});
  const BrokerId self = settings.broker_id;
  context_.runtime.charge(Work::partition, topic.partitions.size());
  TopicPartition name{topic.name};
  for (const wire::PartitionState& state : topic.partitions) {
    name.partition = state.index;
    if (!wire::contains(state.replicas, self)) {
      if (store_.find(name) != nullptr) remove_log(name);
      continue;
    }
    log::Log& log = store_.get_or_create(name);
    log.configure(*resolved);
    Replica& replica = replicas_.try_emplace(name, context_, log, topic.id).first->second;
    index_.emplace(name, &replica);
    const bool was_throttled = replica.is_throttled();
    replica.set_throttled(as_leader.contains(state.index, self),
                          as_follower.contains(state.index, self));
    assume_role(replica, state, topic.min_isr);
    const auto fetcher = fetchers_.find(replica.leader());
    if (was_throttled && fetcher != fetchers_.end()) fetcher->second.review();
  }
}

void Replicas::assume_role(Replica& replica, const wire::PartitionState& state,
                           std::int32_t min_isr) {
  const BrokerId old_leader = replica.leader();
  if (!replica.update(state, min_isr)) return;
  stop_following(replica.name(), old_leader);
  follow_leader(replica);
  on_role_change_(replica);
}

void Replicas::set_throttle_rates() {
  const BrokerSettings& settings = context_.settings;
  const auto& config = cluster_.broker_config();
  leader_throttle_.set_rate(rate_in_force("leader.replication.throttled.rate", config,
                                          settings.leader_replication_throttled_rate));
  follower_throttle_.set_rate(rate_in_force("follower.replication.throttled.rate", config,
                                            settings.follower_replication_throttled_rate));
}

void Replicas::drop_replicas_outside(const log::LogStore::TopicIds& topics) {
  for (auto next = replicas_.begin(); next != replicas_.end();) {
    const auto& [name, replica] = *next++;
    const auto topic = topics.find(name.topic);
    if (topic == topics.end() || topic->second != replica.topic_id()) drop_replica(name);
  }
}

void Replicas::drop_replica(const TopicPartition& partition) {
  const auto entry = replicas_.find(partition);
  Replica& replica = entry->second;
  stop_following(partition, replica.leader());
  replica.resign();
  on_role_change_(replica);
  index_.erase(partition);
  replicas_.erase(entry);
}

void Replicas::remove_log(const TopicPartition& partition) {
  Runtime& runtime = context_.runtime;
  runtime.log(LogLevel::info, "{}: reassigned to other brokers; removing the log", partition);
  if (replicas_.contains(partition)) {
    drop_replica(partition);
  } else {
    runtime.probe("replication.stale-copy-removed");
  }
  removals_[partition] =
      store_.remove(partition, [this, partition] { removals_.erase(partition); });
}

bool Replicas::needs_log_being_removed(const wire::UpdateClusterRequest& update) const {
  return std::ranges::any_of(update.topics, [&](const auto& topic) {
    return std::ranges::any_of(topic.partitions, [&](const wire::PartitionState& state) {
      return wire::contains(state.replicas, context_.settings.broker_id) &&
             removals_.contains({topic.name, state.index});
    });
  });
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
  for (auto& [leader, fetcher] : fetchers_) fetcher.review();
  retention_check_.start(context_.settings.log_retention_check_interval);
}

}  // namespace faultline::replication
