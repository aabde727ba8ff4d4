#pragma once

#include "core/journal/journal.hpp"
#include "core/replication/replicas.hpp"

namespace faultline::broker {

/// A coordinator's storage: the partitions of its internal topic that lead here.
class TopicJournal final : public journal::Journal {
 public:
  TopicJournal(Runtime& runtime, replication::Replicas& replicas, std::string_view topic)
      : runtime_(runtime), replicas_(replicas), topic_(topic) {}

  std::string_view topic() const override { return topic_; }
  std::int32_t partition_count() const override;
  Result<Offset, wire::ErrorCode> append(std::int32_t partition, Bytes batch) override;
  Result<Offset, wire::ErrorCode> append_marker(std::int32_t partition,
                                                const wire::Marker& marker) override;
  Handle await(std::int32_t partition, Offset end, Callback<wire::ErrorCode> done) override;
  Handle read(std::int32_t partition, Offset from,
              Callback<Result<Chunk, wire::ErrorCode>> done) override;
  bool exists(const TopicPartition& partition) const override;

  /// The partition that holds a group or a transactional id. None until the topic exists.
  std::optional<TopicPartition> partition_for(std::string_view id) const;

 private:
  Result<replication::Replica*, wire::ErrorCode> leader_of(std::int32_t partition);

  Runtime& runtime_;
  replication::Replicas& replicas_;
  std::string topic_;
};

}  // namespace faultline::broker
