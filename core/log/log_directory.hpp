#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/log/leader_epochs.hpp"
#include "core/log/producer_table.hpp"
#include "core/log/segment.hpp"
#include "core/log/storage.hpp"

namespace faultline::log {

/// The partition that a directory called "orders-3" holds.
std::optional<TopicPartition> parse_directory_name(std::string_view name);

/// Ends the name of a log's directory that is being deleted.
inline constexpr std::string_view removed_log_suffix = "-delete";

/// One log's files by name. Disk errors go to the Storage.
class LogDirectory {
 public:
  struct Listing {
    std::vector<Offset> segments;
    std::vector<Offset> snapshots;
  };

  /// Touches no disk.
  LogDirectory(Storage& storage, const TopicPartition& partition);

  const std::string& path() const { return path_; }
  std::string epochs_path() const { return path_ + "/leader-epoch-checkpoint"; }
  /// One for the whole log, under a name that Kafka's tools take.
  std::string aborted_path() const;

  /// Of a directory that is there. Clears away what an interrupted deletion left.
  Listing list();

  /// Makes the directory too.
  std::optional<Segment> create_segment(Offset base);
  std::optional<Segment> open_segment(Offset base);
  SegmentIndex read_index(Offset base, Offset limit);
  void save_index(Segment& segment, DiskJobs& jobs);
  /// Frees the names at once, and the space in the background.
  void discard_segment(Offset base);
  void discard_indexes(Offset base);
  /// Gives an empty segment another base.
  std::optional<Segment> move_segment(Offset base, Offset new_base);

  /// A segment under a name that recovery throws away, until it is swapped in for the one at
  /// `base`.
  std::optional<Segment> create_cleaned(Offset base);
  [[nodiscard]] bool swap_in_cleaned(Offset base);
  void discard_cleaned(Offset base);

  /// A snapshot holds the producers of the batches below its offset. None if it is damaged.
  std::optional<ProducerTable> read_snapshot(Offset offset);
  void save_snapshot(Offset offset, Bytes content, DiskJobs& jobs);
  void discard_snapshot(Offset offset);

  /// What the EpochJournal says. Cuts off its torn end.
  LeaderEpochs recover_epoch_journal();
  [[nodiscard]] bool journal_epoch(LeaderEpoch epoch, Offset start);

  /// Makes durable what has changed since the last call: the journal, the names, and the
  /// directory's own.
  void sync(DiskJobs& jobs);

 private:
  /// Null after an error.
  std::unique_ptr<File> open_journal();
  std::string path_of(Offset offset, std::string_view suffix) const;
  std::optional<Segment> open_segment(Offset base, std::string_view suffix, OpenMode mode);
  void write(const std::string& path, std::size_t keep, Bytes bytes, DiskJobs& jobs);
  void discard(const std::string& path);
  bool rename(const std::string& from, const std::string& to);

  Storage& storage_;
  std::string path_;
  bool exists_ = false;
  bool own_name_unsynced_ = false;
  bool names_unsynced_ = false;
  bool journal_unsynced_ = false;
};

}  // namespace faultline::log
