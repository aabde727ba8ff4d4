#pragma once

#include <optional>
#include <vector>

#include "core/client/consumer/consumer_types.hpp"
#include "core/runtime/runtime.hpp"
#include "core/settings/consumer_settings.hpp"
#include "core/wire/messages/fetch.hpp"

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

/// Picks out the batches of aborted transactions. A fetch response says where each such transaction
/// starts, and its marker says where it ends.
class AbortFilter {
 public:
  using Aborted = wire::FetchResponse::AbortedTransaction;

  explicit AbortFilter(std::vector<Aborted> aborted = {});

  /// Call it for each batch, in order.
  bool hides(const wire::RecordBatch& batch);

 private:
  /// The last starts first.
  std::vector<Aborted> ahead_;
  std::vector<ProducerId> within_;
};

/// One partition's part of a fetch response, opened only as fast as the application polls.
class FetchedRecords {
 public:
  enum class Rest { more, none, corrupt };

  /// Takes the records and the aborted transactions out of `answer`.
  FetchedRecords(wire::FetchResponse::Partition& answer, const ConsumerSettings& settings);

  /// Adds the records from `position` on, until `out` has `limit`. Moves `position` over them, and
  /// over markers, aborted batches and the gaps that compaction leaves.
  Rest read(Position& position, PollBuffer& out, std::size_t limit, Runtime& runtime);
  /// Whether the position last moved over something other than a record.
  bool ends_without_record() const { return passed_; }

 private:
  Rest read_batch(Position& position, PollBuffer& out, std::size_t limit);
  void pass_batch(Position& position);

  wire::BatchSplitter batches_;
  bool check_crcs_;
  AbortFilter aborts_;
  bool had_batch_ = false;
  bool passed_ = false;
  std::optional<wire::RecordBatch> batch_;
  std::optional<wire::RecordReader> reader_;
  /// Read ahead, so that the last record's poll already knows to fetch again.
  std::optional<wire::Record> next_;
};

}  // namespace faultline::client
