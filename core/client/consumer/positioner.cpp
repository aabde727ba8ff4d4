#include "core/client/consumer/positioner.hpp"

namespace faultline::client {

using Need = AssignedPartition::Need;
using wire::ErrorCode;

namespace {

/// A leader of the position's own epoch wrote the records before it, and cannot have lost them.
bool may_have_diverged(const AssignedPartition& partition) {
  return partition.position.epoch.valid() && partition.position.epoch < partition.leader.epoch;
}

std::int32_t index_of(const wire::ListOffsetsResponse::Partition& answer) {
  return answer.partition_index;
}
std::int32_t index_of(const wire::OffsetForLeaderEpochResponse::Partition& answer) {
  return answer.partition;
}

}  // namespace

void Positioner::advance(bool rebalancing) {
  if (!std::exchange(partitions_.unsettled, false)) return;
  Partitions uncommitted;
  std::map<BrokerId, Questions> questions;
  for (auto& [name, partition] : partitions_.all()) {
    const BrokerId leader = partition.leader.id;
    if (partition.need == Need::committed_offset && context_.settings.group_id.empty()) {
      partitions_.reset(partition, PositionCause::no_commit);
    }
    if (partition.need == Need::validation && leader.valid() && !may_have_diverged(partition)) {
      partition.need = Need::nothing;
    }
    if (partition.revoked || partition.need == Need::nothing || partition.need == Need::seek)
      continue;
    // A partition without a leader becomes unsettled again when it gets one.
    if (partition.need != Need::committed_offset && !leader.valid()) continue;
    partitions_.unsettled = true;
    if (!context_.due(partition.not_before)) continue;
    if (partition.need == Need::committed_offset) {
      uncommitted.push_back(&partition);
    } else if (!to_leaders_[leader].pending()) {
      auto& [ends, validations] = questions[leader];
      (partition.need == Need::validation ? validations : ends).push_back(&partition);
    }
  }
  if (!uncommitted.empty() && !rebalancing && !to_coordinator_.pending() && coordinator_.ready()) {
    ask_for_commits(uncommitted);
  }
  for (const auto& [leader, open] : questions) {
    to_leaders_[leader] = open.ends.empty() ? ask_to_validate(leader, open.validations)
                                            : ask_for_ends(leader, open.ends);
  }
}

void Positioner::ask_for_commits(const Partitions& partitions) {
  using Request = wire::OffsetFetchRequest;
  const InquiryId inquiry = partitions_.new_inquiry();
  std::vector<Request::Topic> topics;
  for (AssignedPartition* partition : partitions) {
    partition->inquiry = inquiry;
    entry_for(topics, &Request::Topic::name, partition->name.topic)
        .partition_indexes.push_back(partition->name.partition);
  }
  to_coordinator_ = coordinator_.connection().send(
      Request{context_.settings.group_id, std::move(topics), /*require_stable=*/true},
      context_.settings.request_timeout,
      [this, inquiry](const Result<Request::Response>& response) {
        context_.wake();
        const ErrorCode error = coordinator_.outcome(response);
        if (error != ErrorCode::none) return partitions_.set_back(inquiry, error);
        for (const auto& [topic, answers] : response->topics) {
          for (const auto& answer : answers) {
            if (auto* partition = partitions_.find(topic, answer.partition_index, inquiry)) {
              on_commit(*partition, answer);
            }
          }
        }
      });
}

void Positioner::on_commit(AssignedPartition& partition,
                           const wire::OffsetFetchResponse::Partition& answer) {
  if (coordinator_.note(answer.error_code) != ErrorCode::none) {
    return partitions_.set_back(partition, answer.error_code);
  }
  if (!answer.committed_offset.valid())
    return partitions_.reset(partition, PositionCause::no_commit);
  settle(partition, {answer.committed_offset, answer.committed_leader_epoch},
         PositionCause::committed);
}

template <class Request>
Handle Positioner::ask(BrokerId leader, const Request& request, InquiryId inquiry) {
  // It may wait behind a fetch that is parked.
  return context_.cluster.connection(leader).send(
      request, context_.settings.request_timeout + context_.settings.fetch_max_wait,
      [this, inquiry](const Result<typename Request::Response>& response) {
        context_.wake();
        if (!response) return partitions_.set_back(inquiry, to_kafka_error(response.error()));
        for (const auto& [topic, answers] : response->topics) {
          for (const auto& answer : answers) {
            AssignedPartition* partition = partitions_.find(topic, index_of(answer), inquiry);
            if (partition == nullptr) continue;
            answer.error_code == ErrorCode::none
                ? on_answer(*partition, answer)
                : partitions_.set_back(*partition, answer.error_code);
          }
        }
      });
}

Handle Positioner::ask_for_ends(BrokerId leader, const Partitions& partitions) {
  using Request = wire::ListOffsetsRequest;
  const InquiryId inquiry = partitions_.new_inquiry();
  Request request{.isolation_level = context_.settings.isolation_level};
  for (AssignedPartition* partition : partitions) {
    partition->inquiry = inquiry;
    entry_for(request.topics, &Request::Topic::name, partition->name.topic)
        .partitions.push_back({.partition_index = partition->name.partition,
                               .current_leader_epoch = partition->leader.epoch,
                               .timestamp = partition->need == Need::earliest_offset
                                                ? wire::earliest_timestamp
                                                : wire::latest_timestamp});
  }
  return ask(leader, request, inquiry);
}

void Positioner::on_answer(AssignedPartition& partition,
                           const wire::ListOffsetsResponse::Partition& answer) {
  if (!answer.offset.valid())
    return partitions_.set_back(partition, ErrorCode::offset_not_available);
  settle(partition, {answer.offset}, partition.reset_cause);
}

Handle Positioner::ask_to_validate(BrokerId leader, const Partitions& partitions) {
  using Request = wire::OffsetForLeaderEpochRequest;
  const InquiryId inquiry = partitions_.new_inquiry();
  Request request;
  for (AssignedPartition* partition : partitions) {
    partition->inquiry = inquiry;
    entry_for(request.topics, &Request::Topic::topic, partition->name.topic)
        .partitions.push_back({.partition = partition->name.partition,
                               .current_leader_epoch = partition->leader.epoch,
                               .leader_epoch = partition->position.epoch});
  }
  return ask(leader, request, inquiry);
}

void Positioner::on_answer(AssignedPartition& partition,
                           const wire::OffsetForLeaderEpochResponse::Partition& answer) {
  const bool epoch_known = answer.leader_epoch.valid() && answer.end_offset.valid();
  if (epoch_known && answer.end_offset >= partition.position.offset) {
    partition.need = Need::nothing;
  } else if (epoch_known && context_.settings.auto_offset_reset != AutoOffsetReset::none) {
    context_.runtime.probe("consumer.log-was-truncated");
    settle(partition, {answer.end_offset, answer.leader_epoch}, PositionCause::truncation);
  } else {
    partitions_.reset(partition, PositionCause::truncation);
  }
}

void Positioner::settle(AssignedPartition& partition, Position position, PositionCause cause) {
  context_.runtime.log(LogLevel::info, "reading {} from offset {}", partition.name,
                       position.offset);
  partitions_.seek(partition, position);
  context_.listener.on_positioned(partition.name, position.offset, cause);
}

}  // namespace faultline::client
