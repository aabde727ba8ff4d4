#include "scenarios/checks/agenda.hpp"

#include <algorithm>

namespace faultline::scenario {
namespace {

void admit(const TopicSettings& settings, TopicCourse& course) {
  TopicSettings& laxest = course.laxest.settings;
  if (settings.cleanup_policy != laxest.cleanup_policy) {
    laxest.cleanup_policy = CleanupPolicy::compact_and_delete;
  }
  laxest.retention = std::min(laxest.retention, settings.retention);
  laxest.retention_bytes = std::max(laxest.retention_bytes, settings.retention_bytes);
  laxest.delete_retention = std::min(laxest.delete_retention, settings.delete_retention);
  laxest.min_compaction_lag = std::min(laxest.min_compaction_lag, settings.min_compaction_lag);
  laxest.flush_messages = std::max(laxest.flush_messages, settings.flush_messages);
  laxest.min_insync_replicas = std::min(laxest.min_insync_replicas, settings.min_insync_replicas);
  laxest.unclean_leader_election_enable |= settings.unclean_leader_election_enable;
  course.highest_min_isr = std::max(course.highest_min_isr, settings.min_insync_replicas);
  course.always_elects_uncleanly &= settings.unclean_leader_election_enable;
}

}  // namespace

Agenda::Agenda(const Scenario& scenario, const Catalog& catalog) : catalog_(catalog) {
  grow();
  for (const Operation& operation : scenario.operations) unfinished_.push_back(&operation);
}

void Agenda::grow() {
  partitions_.resize(catalog_.partition_count());
  while (topics_.size() < catalog_.topics().size()) {
    const TopicSpec& topic = catalog_.topics()[topics_.size()];
    // An internal topic is made when a client first needs it.
    const bool made_later = topic.late || is_internal_topic(topic.name);
    topics_.push_back({.laxest = topic,
                       .highest_min_isr = topic.settings.min_insync_replicas,
                       .always_elects_uncleanly = topic.settings.unclean_leader_election_enable,
                       .partitions_due = made_later ? 0 : topic.partitions});
  }
}

void Agenda::began(const Operation& operation) {
  if (std::ranges::count(unfinished_, &operation) == 0) unfinished_.push_back(&operation);
  note(operation);
}

void Agenda::cancel_from(Duration time) {
  std::erase_if(unfinished_, [&](const Operation* operation) { return operation->at >= time; });
}

void Agenda::note(const Operation& operation) {
  switch (operation.kind) {
    case OperationKind::delete_topic: course_of(operation.topic).doomed = true; break;
    case OperationKind::add_partitions: ++course_of(operation.topic).repartitionings; break;
    case OperationKind::set_config: admit(operation.settings, course_of(operation.topic)); break;
    case OperationKind::delete_records: allow_deletion(operation, forever); break;
    case OperationKind::reassign:
      for (const auto& [partition, replicas] : operation.moves) {
        std::int16_t& factor = course_of(partition.topic).laxest.replication_factor;
        factor = std::min(factor, static_cast<std::int16_t>(replicas.size()));
      }
      break;
    case OperationKind::elect_leaders:
      for (const TopicPartition& partition : operation.partitions) {
        partitions_[*catalog_.find(partition)].unclean_election |= operation.unclean;
      }
      break;
    default: break;
  }
}

void Agenda::ended(const Operation& operation, Duration now) {
  std::erase(unfinished_, &operation);
  if (operation.topic.empty()) return;
  TopicCourse& course = course_of(operation.topic);
  switch (operation.kind) {
    case OperationKind::create_topic: course.partitions_due = course.laxest.partitions; break;
    case OperationKind::add_partitions: course.partitions_due = operation.partition_count; break;
    case OperationKind::delete_topic: course.deleted = true; break;
    case OperationKind::delete_records: allow_deletion(operation, now); break;
    default: break;
  }
}

void Agenda::allow_deletion(const Operation& operation, Duration until) {
  for (const TopicPartition& partition : operation.partitions) {
    partitions_[*catalog_.find(partition)].records_deleted_until = until;
  }
}

}  // namespace faultline::scenario
