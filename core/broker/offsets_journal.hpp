#pragma once

#include "core/group/journal.hpp"
#include "core/replication/replicas.hpp"

namespace faultline::broker {

/// The group coordinator's storage: the partitions of __consumer_offsets that lead here.
class OffsetsJournal final : public group::Journal {
 public:
  OffsetsJournal(Runtime& runtime, replication::Replicas& replicas, Duration commit_timeout)
      : runtime_(runtime), replicas_(replicas), commit_timeout_(commit_timeout) {}

  std::int32_t partition_count() const override;
  Handle append(std::int32_t partition, Bytes batch,
                Callback<Result<Offset, wire::ErrorCode>> done) override;
  Handle read(std::int32_t partition, Offset from,
              Callback<Result<Chunk, wire::ErrorCode>> done) override;
  bool exists(const TopicPartition& partition) const override;

 private:
  Result<replication::Replica*, wire::ErrorCode> leader_of(std::int32_t partition);
  template <class T>
  Handle fail_soon(wire::ErrorCode error, Callback<Result<T, wire::ErrorCode>> done);

  Runtime& runtime_;
  replication::Replicas& replicas_;
  Duration commit_timeout_;
  Scope scope_;
};

}  // namespace faultline::broker
