#include "core/client/consumer/rebalancer.hpp"

#include "core/client/consumer/group_protocol.hpp"
#include "core/wire/messages/consumer_protocol.hpp"

namespace faultline::client {

namespace {

bool any_partition(const TopicPartition& /*partition*/) { return true; }

bool is_described(const TopicView& topic) {
  return !topic.leaders.empty() || topic.error != wire::ErrorCode::none;
}

/// A view keeps the leaders of a topic that has been deleted.
std::int32_t partition_count(const TopicView& topic) {
  if (topic.error == wire::ErrorCode::unknown_topic_or_partition) return 0;
  return static_cast<std::int32_t>(topic.leaders.size());
}

}  // namespace

void Rebalancer::subscribe(std::set<std::string> topics) {
  if (topics_ == topics) return;
  for (const std::string& topic : topics) context_.cluster.track(topic);
  topics_ = std::move(topics);
  revoked_for_join_ = false;
  committer_.require_membership();
  membership_.request_rejoin("the subscription has changed");
}

void Rebalancer::on_cluster_news() {
  for (const auto& [topic, count] : assigned_counts_) {
    const TopicView& view = context_.cluster.track(topic);
    if (is_described(view) && partition_count(view) != count) {
      return membership_.request_rejoin("a topic's partition count has changed");
    }
  }
}

void Rebalancer::advance(bool polling) {
  if (!polling || !subscribed()) return;
  if (const auto* joined = membership_.leading()) lead(*joined);
  if (!membership_.identity().generation.valid()) lose_all();
  if (const auto assignment = membership_.take_assignment()) receive(*assignment);
  if (!finish_revoking()) return;
  if (next_assignment_) take_up_assignment();
  if (membership_.should_join()) join();
}

void Rebalancer::lead(const wire::JoinGroupResponse& joined) {
  if (!assignment_ready_at_) {
    assignment_ready_at_ =
        context_.now() + context_.runtime.perturbing_delay("consumer.assignor-is-slow");
  }
  if (!context_.due(*assignment_ready_at_)) return;
  std::vector<Subscriber> members = read_subscribers(joined);
  PartitionCounts counts;
  bool described = true;
  for (const Subscriber& member : members) {
    for (const std::string& topic : member.topics) {
      const TopicView& view = context_.cluster.track(topic);
      described = described && is_described(view);
      counts[topic] = partition_count(view);
    }
  }
  if (!described) return;
  auto assignments = make_assignments(joined, std::move(members), counts);
  if (!assignments) return membership_.refuse(wire::ErrorCode::inconsistent_group_protocol);
  membership_.sync(std::move(*assignments));
}

void Rebalancer::receive(const Bytes& assignment) {
  const auto decoded = wire::decode_assignment(assignment);
  if (!decoded) {
    membership_.refuse(wire::ErrorCode::inconsistent_group_protocol);
    return lose_all();
  }
  assigned_in_ = membership_.identity().generation;
  assigned_counts_ = counts_behind(*decoded);
  on_cluster_news();
  auto& next = next_assignment_.emplace();
  for (TopicPartition& partition : wire::flatten(decoded->assigned_partitions)) {
    // A static member that restarts with other topics is handed its old assignment.
    if (topics_->contains(partition.topic)) {
      next.insert(std::move(partition));
    } else {
      membership_.request_rejoin("the assignment is for another subscription");
    }
  }
  if (revoke([&](const TopicPartition& partition) { return !next.contains(partition); })) {
    context_.runtime.probe("consumer.revokes-cooperatively");
    membership_.request_rejoin("partitions are free to move");
  } else if (asks_to_rejoin(*decoded)) {
    context_.runtime.probe("consumer.rejoins-for-its-predecessor");
    membership_.request_rejoin("its predecessor gave partitions up");
  }
}

void Rebalancer::take_up_assignment() {
  const std::vector<TopicPartition> owned(next_assignment_->begin(), next_assignment_->end());
  next_assignment_.reset();
  owner_ = membership_.identity();
  context_.runtime.log(LogLevel::info, "{} partitions in generation {} of group {}", owned.size(),
                       membership_.identity().generation, context_.settings.group_id);
  context_.listener.on_assigned(partitions_.replace(owned));
}

void Rebalancer::join() {
  const auto& strategies = context_.settings.partition_assignment_strategy;
  if (!std::exchange(revoked_for_join_, true)) {
    const bool eager = !is_cooperative(strategies);
    const bool any = revoke([&](const TopicPartition& partition) {
      return eager || !topics_->contains(partition.topic);
    });
    // Commits fail until the rebalance ends, so one that keeps everything commits first too.
    if (!any) commit_and_wait();
  }
  if (!finish_revoking() || !membership_.can_join()) return;
  revoked_for_join_ = false;
  assigned_counts_.clear();
  assignment_ready_at_.reset();
  membership_.join(offer_protocols(
      strategies, {.topics = *topics_, .owned = partitions_.names(), .generation = assigned_in_}));
}

void Rebalancer::give_up() {
  if (!subscribed()) return committer_.auto_commit_before_release();
  if (!membership_.stable()) return lose_all();
  revoke(any_partition);
}

std::vector<TopicPartition> Rebalancer::still_owned(const Filter& filter) {
  std::vector<TopicPartition> owned;
  for (const auto& [name, partition] : partitions_.all()) {
    if (!partition.revoked && filter(name)) owned.push_back(name);
  }
  return owned;
}

bool Rebalancer::revoke(const Filter& going) {
  const std::vector<TopicPartition> revoked = still_owned(going);
  if (revoked.empty()) return false;
  for (const TopicPartition& name : revoked) partitions_.revoke(name);
  context_.listener.on_revoked(revoked);
  commit_and_wait();
  return true;
}

void Rebalancer::commit_and_wait() {
  committer_.auto_commit_before_release();
  awaited_commits_ = committer_.begun();
}

bool Rebalancer::finish_revoking() {
  if (!awaited_commits_) return true;
  if (committer_.ended() < *awaited_commits_) return false;
  awaited_commits_.reset();
  partitions_.drop_revoked();
  return true;
}

void Rebalancer::lose_all() {
  next_assignment_.reset();
  if (partitions_.all().empty()) return;
  const std::vector<TopicPartition> lost = still_owned(any_partition);
  partitions_.replace({});
  if (lost.empty()) return;
  context_.runtime.probe("consumer.partitions-are-lost");
  context_.listener.on_lost(lost);
}

}  // namespace faultline::client
