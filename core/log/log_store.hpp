#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "core/log/log.hpp"
#include "core/settings/broker_settings.hpp"

namespace faultline::log {

/// A broker's data directory: its logs, their checkpoints, their cleaner and the clean-shutdown
/// marker.
class LogStore {
 public:
  /// Hears of the first disk error, perhaps inside a call to the store or a log, so it must not
  /// destroy them. No pending callback of the store runs after it. After damaged_data(), drop the
  /// store and open it again: recovery then cuts the damage away.
  using ErrorHandler = std::function<void(std::error_code)>;

  /// Recovers every log in `settings.log_dir`, which it makes if need be. Errors up to its return
  /// are its result, and do not go to `on_error`.
  static Result<std::unique_ptr<LogStore>> open(Runtime& runtime, const BrokerSettings& settings,
                                                ErrorHandler on_error);
  ~LogStore();

  /// The epoch that close() was given, if the last stop was clean and every log is as it was left.
  /// Invalid otherwise.
  BrokerEpoch clean_shutdown_epoch() const { return clean_shutdown_epoch_; }

  /// Durably removes the marker, and syncs what recovery found unflushed. Await it before the
  /// broker registers and before any append.
  Handle start(Callback<> done);

  /// Null if there is none. A log stays at its address until remove().
  Log* find(const TopicPartition& partition);
  /// A new log touches the disk only with its first record, so one that never had any is not
  /// there after a restart.
  Log& get_or_create(const TopicPartition& partition);
  /// In order.
  std::vector<TopicPartition> partitions() const;
  /// Destroys the log at once. A crash leaves all of it or none, and after `done` none. It goes on
  /// if the handle is dropped. Neither create nor remove it again while removing() says so.
  Handle remove(const TopicPartition& partition, Callback<> done);
  bool removing(const TopicPartition& partition) const { return removals_.contains(partition); }

  /// The id of each topic that may have logs here, which tells it from an earlier one of its name.
  using TopicIds = std::map<std::string, Uuid, std::less<>>;
  const TopicIds& topic_ids() const { return topic_ids_; }
  /// Removes at once the logs of topics that are not in `topics` under the same id, and then
  /// records `topics`. Create no log before `done`.
  Handle keep_only(TopicIds topics, Callback<> done);

  /// Flushes every log, writes the checkpoints, and leaves the marker. Change no log afterwards.
  /// It abandons a start() that is under way.
  Handle close(BrokerEpoch epoch, Callback<> done);

 private:
  LogStore(Runtime& runtime, const BrokerSettings& settings);

  /// A checkpoint of `offset_of` each log.
  CheckpointFile checkpoint(std::string_view name, Duration interval,
                            Offset (*offset_of)(const Log&));
  void recover_logs();
  void sync_ancestors();
  void flush_logs();
  void save_checkpoints(DiskJobs& jobs);

  Storage storage_;
  Checkpoints checkpoints_;
  std::map<TopicPartition, Log> logs_;
  std::unique_ptr<Cleaner> cleaner_;
  TopicIds topic_ids_;
  BrokerEpoch clean_shutdown_epoch_;
  /// Of start(), keep_only() or close().
  DiskJobs jobs_;
  std::map<TopicPartition, DiskJobs> removals_;
};

}  // namespace faultline::log
