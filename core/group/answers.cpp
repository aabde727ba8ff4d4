#include "core/group/answers.hpp"

#include "core/journal/writer.hpp"

namespace faultline::group {

using wire::ErrorCode;

wire::OffsetCommitResponse answer_commit(const wire::OffsetCommitRequest& request,
                                         wire::ErrorCode error) {
  wire::OffsetCommitResponse response;
  for (const auto& topic : request.topics) {
    auto& answered = response.topics.emplace_back();
    answered.name = topic.name;
    for (const auto& partition : topic.partitions) {
      answered.partitions.push_back({partition.partition_index, error});
    }
  }
  return response;
}

wire::OffsetFetchResponse answer_fetch(const wire::OffsetFetchRequest& request,
                                       const OffsetTable& offsets, wire::ErrorCode error,
                                       bool stable_only) {
  wire::OffsetFetchResponse response{.error_code = error};
  const auto answer = [&](const TopicPartition& partition) {
    if (response.topics.empty() || response.topics.back().name != partition.topic) {
      response.topics.push_back({.name = partition.topic});
    }
    auto& answered = response.topics.back().partitions.emplace_back();
    answered.partition_index = partition.partition;
    answered.error_code = error;
    if (stable_only && offsets.undecided(partition)) {
      answered.error_code = ErrorCode::unstable_offset_commit;
    } else if (const CommittedOffset* committed = offsets.find(partition)) {
      answered.committed_offset = committed->offset;
      answered.committed_leader_epoch = committed->leader_epoch;
      answered.metadata = committed->metadata;
    }
  };
  if (request.topics) {
    for (const auto& [topic, indexes] : *request.topics) {
      for (const std::int32_t index : indexes) answer({topic, index});
    }
  } else {
    for (const TopicPartition& partition : offsets.partitions()) {
      if (offsets.find(partition) != nullptr) answer(partition);
    }
  }
  return response;
}

ErrorCode offset_write_error(ErrorCode error) {
  const bool too_large = error == ErrorCode::message_too_large ||
                         error == ErrorCode::record_list_too_large ||
                         error == ErrorCode::invalid_fetch_size;
  return too_large ? ErrorCode::invalid_commit_offset_size : journal::coordinator_error(error);
}

ErrorCode group_write_error(ErrorCode error) {
  switch (const ErrorCode mapped = offset_write_error(error)) {
    case ErrorCode::request_timed_out: return ErrorCode::rebalance_in_progress;
    case ErrorCode::invalid_commit_offset_size: return ErrorCode::unknown_server_error;
    default: return mapped;
  }
}

}  // namespace faultline::group
