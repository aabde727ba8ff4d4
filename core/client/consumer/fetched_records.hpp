#pragma once

#include <optional>
#include <vector>

#include "core/client/consumer/consumer_types.hpp"
#include "core/runtime/runtime.hpp"

namespace faultline::client {

/// Holds the answer to one poll, and what its views point into. It keeps its memory from one poll
/// to the next.
class PollBuffer {
 public:
  void clear();
  std::size_t size() const { return records_.size(); }

  /// Keeps alive the records that `reader` gives.
  void pin(const wire::RecordReader& reader) { readers_.push_back(reader); }
  void add(const wire::Record& record) { records_.push_back(record); }
  /// The records added since the last call, if any, are `partition`'s.
  void end_partition(const TopicPartition& partition);
  ConsumerRecords finish();

 private:
  struct Share {
    TopicPartition partition;
    std::size_t begin;
    std::size_t end;
  };

  std::vector<wire::RecordReader> readers_;
  std::vector<wire::Record> records_;
  std::vector<Share> shares_;
  std::vector<PartitionRecords> answer_;
};

/// One partition's part of a fetch response, opened only as fast as the application polls.
class FetchedRecords {
 public:
  enum class Rest { more, none, corrupt };

  FetchedRecords(Payload batches, bool check_crcs)
      : batches_(std::move(batches)), check_crcs_(check_crcs) {}

  /// Adds the records from `position` on, until `out` has `limit`. Moves `position` over them, and
  /// over transaction markers and the gaps that compaction leaves.
  Rest read(Position& position, PollBuffer& out, std::size_t limit, Runtime& runtime);

 private:
  Rest read_batch(Position& position, PollBuffer& out, std::size_t limit);

  wire::BatchSplitter batches_;
  bool check_crcs_;
  bool had_batch_ = false;
  std::optional<wire::RecordBatch> batch_;
  std::optional<wire::RecordReader> reader_;
  /// Read ahead, so that the last record's poll already knows to fetch again.
  std::optional<wire::Record> next_;
};

}  // namespace faultline::client
