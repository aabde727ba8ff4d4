#include "core/group/answers.hpp"

namespace faultline::group {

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
                                       const OffsetTable& offsets, wire::ErrorCode error) {
  wire::OffsetFetchResponse response{.error_code = error};
  const auto answer = [&](const TopicPartition& partition) {
    if (response.topics.empty() || response.topics.back().name != partition.topic) {
      response.topics.push_back({.name = partition.topic});
    }
    auto& answered = response.topics.back().partitions.emplace_back();
    answered.partition_index = partition.partition;
    answered.error_code = error;
    if (const CommittedOffset* committed = offsets.find(partition)) {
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

}  // namespace faultline::group
