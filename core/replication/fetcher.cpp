#include "core/replication/fetcher.hpp"

#include <algorithm>

namespace faultline::replication {
namespace {

/// Most errors come from hearing of an election a moment before the leader does, so the first
/// pauses are shorter than replica.fetch.backoff.ms.
Backoff fetch_backoff(const BrokerSettings& settings) {
  const Duration longest = std::max<Duration>(settings.replica_fetch_backoff, 1ms);
  return {longest / 64, longest};
}

}  // namespace

Fetcher::Fetcher(const ReplicaContext& context, BrokerEpoch own_epoch, const Endpoint& leader)
    : context_(context),
      own_epoch_(own_epoch),
      connection_(context.runtime, leader,
                  {.client_id = fmt::format("broker-{}-fetcher", context.settings.broker_id)}),
      reconnect_(context.runtime, fetch_backoff(context.settings), [this] { fetch(); }),
      rest_(context.runtime, fetch_backoff(context.settings), [this] { wake_resting(); }) {}

void Fetcher::add(Replica& replica) {
  const auto [entry, added] = followed_.try_emplace(replica.name(), Followed{&replica});
  if (!added) return;
  mark_unannounced(entry->second);
  fetch_soon();
}

void Fetcher::remove(const TopicPartition& partition) {
  Followed* followed = find(partition);
  if (followed == nullptr) return;
  if (followed->unannounced) std::erase(unannounced_, followed);
  if (followed->paused) std::erase(paused_, followed);
  if (flushing_ == followed) {
    context_.runtime.probe("replication.leader-changes-during-flush");
    step_ = context_.runtime.clock().soon([this] { fetch(); });
  }
  to_forget_.push_back(partition);
  followed_.erase(partition);
}

Fetcher::Followed* Fetcher::find(const TopicPartition& partition) {
  const auto found = followed_.find(partition);
  return found == followed_.end() ? nullptr : &found->second;
}

void Fetcher::mark_unannounced(Followed& followed) {
  if (!std::exchange(followed.unannounced, true)) unannounced_.push_back(&followed);
}

void Fetcher::restart_session() {
  session_id_ = wire::no_fetch_session;
  session_epoch_ = wire::initial_fetch_session_epoch;
  to_forget_.clear();
  for (auto& [name, followed] : followed_) {
    if (!followed.resting) mark_unannounced(followed);
  }
}

void Fetcher::fetch_soon() {
  if (!step_.pending()) step_ = context_.runtime.clock().soon([this] { fetch(); });
}

void Fetcher::fetch() {
  if (step_.pending() || reconnect_.waiting()) return;
  renew_announcements();
  if (wait_for_disk()) return;
  const Duration timeout =
      context_.settings.replica_socket_timeout + context_.settings.replica_fetch_wait_max;
  step_ = connection_.send(next_request(), timeout, [this](Result<wire::FetchResponse> response) {
    on_response(std::move(response));
  });
}

// Only between fetches, since the answer to one in flight would be thrown away.
void Fetcher::renew_announcements() {
  const auto renew = [this](Followed& followed) {
    if (!followed.resting) mark_unannounced(followed);
  };
  const bool reviewing = std::exchange(review_wanted_, false);
  if (reviewing) {
    for (auto& [name, followed] : followed_) {
      if (followed.replica->log().start_offset() != followed.announced_start) renew(followed);
    }
  }
  if (paused_.empty()) return;
  if (!reviewing && context_.runtime.clock().now() < context_.follower_throttle.opens_at()) return;
  for (Followed* followed : std::exchange(paused_, {})) {
    followed->paused = false;
    renew(*followed);
  }
}

bool Fetcher::wait_for_disk() {
  // A fetch vouches for all that lies below its offset, so flushes that are due come first. They
  // are all under way already; waiting for each in turn costs only the longest.
  for (const Followed* followed : unannounced_) {
    log::Log& log = followed->replica->log();
    if (log.writable() && !log.awaits_flush()) continue;
    step_ = log.flush([this] { fetch(); });
    flushing_ = followed;
    return true;
  }
  flushing_ = nullptr;
  return false;
}

wire::FetchRequest Fetcher::next_request() {
  const BrokerSettings& settings = context_.settings;
  wire::FetchRequest request{.replica_id = settings.broker_id,
                             .max_wait_ms = wire::to_wire_millis(settings.replica_fetch_wait_max),
                             .min_bytes = settings.replica_fetch_min_bytes,
                             .max_bytes = settings.replica_fetch_response_max_bytes,
                             .session_id = session_id_,
                             .session_epoch = session_epoch_,
                             .replica_epoch = own_epoch_};
  for (const TopicPartition& name : to_forget_) {
    const Followed* again = find(name);
    if (again != nullptr && !again->resting) continue;
    wire::partitions_of(request.forgotten_topics_data, name.topic).push_back(name.partition);
  }
  for (Followed* followed : unannounced_) {
    wire::partitions_of(request.topics, followed->replica->name().topic)
        .push_back(announce(*followed));
  }
  if (!paused_.empty()) {
    // Be back when the throttle opens.
    const Instant now = context_.runtime.clock().now();
    const Instant opens = std::clamp(context_.follower_throttle.opens_at(), now, now + forever);
    request.max_wait_ms = std::min(request.max_wait_ms, wire::to_wire_millis(opens - now + 1ms));
  }
  context_.runtime.charge(Work::partition, unannounced_.size());
  to_forget_.clear();
  unannounced_.clear();
  return request;
}

wire::FetchRequest::Partition Fetcher::announce(Followed& followed) {
  Replica& replica = *followed.replica;
  const bool pauses = replica.is_throttled() &&
                      context_.runtime.clock().now() < context_.follower_throttle.opens_at();
  if (pauses && !std::exchange(followed.paused, true)) {
    context_.runtime.probe("replication.follower-throttle-pauses");
    paused_.push_back(&followed);
  }
  followed.unannounced = false;
  followed.announced_start = replica.log().start_offset();
  const wire::LogEnd end = replica.log_end();
  return {
      .partition = replica.name().partition,
      .current_leader_epoch = replica.leader_epoch(),
      .fetch_offset = end.offset,
      .last_fetched_epoch = end.epoch,
      .log_start_offset = followed.announced_start,
      .partition_max_bytes = pauses ? 0 : std::max(context_.settings.replica_fetch_max_bytes, 1)};
}

bool Fetcher::on_fetched(Followed& followed, wire::FetchResponse::Partition fetched) {
  Replica& replica = *followed.replica;
  if (!fetched.records.empty() && replica.is_throttled()) {
    context_.follower_throttle.spend(fetched.records.size(), context_.runtime.clock().now());
  }
  const bool moves = !fetched.records.empty() || fetched.diverging_epoch ||
                     fetched.error_code != wire::ErrorCode::none;
  if (replica.follow(std::move(fetched)) != wire::ErrorCode::none) {
    followed.resting = true;
    to_forget_.push_back(replica.name());
    return false;
  }
  if (moves || replica.log().start_offset() != followed.announced_start) mark_unannounced(followed);
  return true;
}

void Fetcher::on_response(Result<wire::FetchResponse> response) {
  if (!response || response->error_code != wire::ErrorCode::none) {
    restart_session();
    return reconnect_.later();
  }
  reconnect_.reset();
  bool all_well = true;
  for (auto& [topic, partitions] : response->responses) {
    TopicPartition name{std::move(topic)};
    for (wire::FetchResponse::Partition& fetched : partitions) {
      name.partition = fetched.partition_index;
      Followed* followed = find(name);
      if (followed == nullptr || followed->unannounced || followed->resting) continue;
      all_well &= on_fetched(*followed, std::move(fetched));
    }
  }
  if (!all_well) {
    rest_.later();
  } else if (!rest_.waiting()) {
    rest_.reset();
  }
  session_id_ = response->session_id;
  session_epoch_ = wire::next_fetch_session_epoch(session_epoch_);
  if (session_id_ == wire::no_fetch_session) restart_session();
  const Duration pause = context_.runtime.perturbing_delay("broker.follower-fetch-waits");
  if (pause == 0s) return fetch();
  step_ = context_.runtime.clock().after(pause, [this] { fetch(); });
}

void Fetcher::wake_resting() {
  for (auto& [name, followed] : followed_) {
    if (std::exchange(followed.resting, false)) mark_unannounced(followed);
  }
}

}  // namespace faultline::replication
