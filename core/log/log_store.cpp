#include "core/log/log_store.hpp"

#include <algorithm>

#include "core/log/cleaner.hpp"
#include "core/log/text_table.hpp"
#include "core/runtime/assert.hpp"
#include "core/runtime/events.hpp"
#include "core/runtime/files.hpp"
#include "core/runtime/uuid.hpp"

namespace faultline::log {
namespace {

constexpr std::string_view marker_name = ".kafka_cleanshutdown";
constexpr std::string_view marker_prefix = R"({"version":0,"brokerEpoch":)";
constexpr std::string_view topic_ids_name = "topic-ids";

BrokerEpoch parse_marker(std::string_view text) {
  if (!text.starts_with(marker_prefix) || !text.ends_with('}')) return {};
  text.remove_prefix(marker_prefix.size());
  text.remove_suffix(1);
  BrokerEpoch epoch;
  return parse_natural(text, epoch.value) ? epoch : BrokerEpoch();
}

LogStore::TopicIds parse_topic_ids(std::string_view text) {
  LogStore::TopicIds ids;
  for (const TextRow& row : parse_table(text, 2).value_or(std::vector<TextRow>())) {
    if (const auto id = parse_uuid(row[1])) ids.emplace(row[0], *id);
  }
  return ids;
}

Bytes format_topic_ids(const LogStore::TopicIds& ids) {
  std::string lines;
  for (const auto& [topic, id] : ids) lines += fmt::format("{} {}\n", topic, format_uuid(id));
  return Bytes::copy_of(format_table(ids.size(), lines));
}

/// A file's name has 255 bytes, and a log's can take them all, so a long one is abridged.
std::string name_for_removal(const TopicPartition& partition) {
  constexpr std::size_t kept = 100;
  const std::string& topic = partition.topic;
  if (topic.size() <= kept) return fmt::format("{}{}", partition, removed_log_suffix);
  return fmt::format("{}.{:08x}-{}{}", topic.substr(0, kept), wire::crc32c(as_bytes(topic)),
                     partition.partition, removed_log_suffix);
}

Offset offset_or_zero(const CheckpointFile::Offsets& offsets, const TopicPartition& partition) {
  const auto found = offsets.find(partition);
  return found == offsets.end() || found->second > wire::max_offset ? Offset(0) : found->second;
}

}  // namespace

Result<std::unique_ptr<LogStore>> LogStore::open(Runtime& runtime, const BrokerSettings& settings,
                                                 ErrorHandler on_error) {
  if (const auto error = runtime.disk().make_directory(settings.log_dir)) return error;
  std::unique_ptr<LogStore> store(new LogStore(runtime, settings));
  store->recover_logs();
  if (store->storage_.failed()) return store->storage_.error();
  store->storage_.on_error(std::move(on_error));
  return store;
}

LogStore::LogStore(Runtime& runtime, const BrokerSettings& settings)
    : storage_(runtime, settings),
      checkpoints_{
          checkpoint("recovery-point-offset-checkpoint",
                     settings.log_flush_offset_checkpoint_interval,
                     [](const Log& log) { return log.state_.recovery_point(); }),
          checkpoint("log-start-offset-checkpoint", settings.log_flush_offset_checkpoint_interval,
                     [](const Log& log) { return log.start_offset(); }),
          checkpoint("replication-offset-checkpoint",
                     settings.replica_high_watermark_checkpoint_interval,
                     [](const Log& log) { return log.remembered_high_watermark(); }),
          checkpoint("cleaner-offset-checkpoint", settings.log_flush_offset_checkpoint_interval,
                     [](const Log& log) { return log.state_.first_dirty; })},
      cleaner_(std::make_unique<Cleaner>(storage_)),
      jobs_(storage_) {}

LogStore::~LogStore() = default;

CheckpointFile LogStore::checkpoint(std::string_view name, Duration interval,
                                    Offset (*offset_of)(const Log&)) {
  return {storage_, name, interval, [this, offset_of] {
            CheckpointFile::Offsets offsets;
            for (const auto& [partition, log] : logs_) {
              const Offset offset = offset_of(log);
              if (offset > Offset(0)) offsets.emplace_hint(offsets.end(), partition, offset);
            }
            return offsets;
          }};
}

void LogStore::recover_logs() {
  const auto names = storage_.disk().list(storage_.settings().log_dir);
  if (!storage_.check(names)) return;
  topic_ids_ = parse_topic_ids(storage_.read_if_present(storage_.path_of(topic_ids_name)).text());
  const auto recovery_points = checkpoints_.recovery_points.offsets();
  const auto starts = checkpoints_.log_starts.offsets();
  const auto high_watermarks = checkpoints_.high_watermarks.offsets();
  const auto first_dirty_offsets = checkpoints_.first_dirty_offsets.offsets();

  for (const std::string& name : *names) {
    if (name.ends_with(removed_log_suffix)) storage_.remove_in_background(storage_.path_of(name));
    const auto partition = parse_directory_name(name);
    if (!partition) continue;
    const Log::Checkpointed checkpointed{offset_or_zero(recovery_points, *partition),
                                         offset_or_zero(starts, *partition),
                                         offset_or_zero(high_watermarks, *partition),
                                         offset_or_zero(first_dirty_offsets, *partition)};
    logs_.try_emplace(*partition, storage_, checkpoints_, *cleaner_, *partition, checkpointed);
    if (storage_.failed()) return;
  }

  const bool whole = std::ranges::all_of(recovery_points, [&](const auto& entry) {
    const Log* log = find(entry.first);
    return log != nullptr && log->end_offset() >= entry.second;
  });
  if (whole) {
    clean_shutdown_epoch_ =
        parse_marker(storage_.read_if_present(storage_.path_of(marker_name)).text());
  }
}

Handle LogStore::start(Callback<> done) {
  Handle handle = done.handle();
  if (!checkpoints_.recovery_points.exists()) sync_ancestors();
  jobs_.add(storage_.disk().remove(storage_.path_of(marker_name), jobs_.completion()));
  jobs_.then([this, done = std::move(done)]() mutable {
    jobs_.sync_directory(storage_.settings().log_dir);
    flush_logs();
    jobs_.then([this, done = std::move(done)]() mutable {
      // An old checkpoint may lie past what recovery found, where new records will go.
      save_checkpoints(jobs_);
      jobs_.then(std::move(done));
    });
  });
  return handle;
}

Handle LogStore::close(BrokerEpoch epoch, Callback<> done) {
  Handle handle = done.handle();
  jobs_.cancel();
  cleaner_->stop();
  flush_logs();
  jobs_.then([this, epoch, done = std::move(done)]() mutable {
    save_checkpoints(jobs_);
    jobs_.then([this, epoch, done = std::move(done)]() mutable {
      const Bytes marker = Bytes::copy_of(fmt::format("{}{}}}", marker_prefix, epoch));
      jobs_.add(replace_file(storage_.runtime(), storage_.path_of(marker_name), marker,
                             jobs_.completion()));
      jobs_.then(std::move(done));
    });
  });
  return handle;
}

Log* LogStore::find(const TopicPartition& partition) {
  const auto found = logs_.find(partition);
  return found == logs_.end() ? nullptr : &found->second;
}

Log& LogStore::get_or_create(const TopicPartition& partition) {
  FAULTLINE_ASSERT(!removing(partition), "{} is still being removed", partition);
  return logs_.try_emplace(partition, storage_, checkpoints_, *cleaner_, partition, std::nullopt)
      .first->second;
}

std::vector<TopicPartition> LogStore::partitions() const {
  std::vector<TopicPartition> all;
  for (const auto& entry : logs_) all.push_back(entry.first);
  return all;
}

Handle LogStore::remove(const TopicPartition& partition, Callback<> done) {
  FAULTLINE_ASSERT(!removing(partition), "{} is already being removed", partition);
  Handle handle = done.handle();
  const auto removal = removals_.try_emplace(partition, storage_).first;
  const std::string path = storage_.path_of(fmt::format("{}", partition));
  if (Log* log = find(partition)) {
    storage_.runtime().observe(event::LogRemoved{storage_.settings().broker_id, partition});
    cleaner_->forget(*log);
    logs_.erase(removal->first);
  }

  // The name goes in one step, so that no crash leaves part of a log under it.
  std::string doomed = storage_.path_of(name_for_removal(partition));
  while (storage_.disk().exists(doomed)) doomed += removed_log_suffix;
  if (storage_.disk().exists(path)) storage_.check(storage_.disk().rename(path, doomed));

  DiskJobs& jobs = removal->second;
  jobs.sync_directory(storage_.settings().log_dir);
  jobs.then([this, removal, doomed, done = std::move(done)]() mutable {
    storage_.remove_in_background(doomed);
    save_checkpoints(removal->second);
    removal->second.then([this, removal, done = std::move(done)]() mutable {
      removals_.erase(removal);
      done();
    });
  });
  return handle;
}

Handle LogStore::keep_only(TopicIds topics, Callback<> done) {
  Handle handle = done.handle();
  for (const TopicPartition& partition : partitions()) {
    const auto wanted = topics.find(partition.topic);
    const auto held = topic_ids_.find(partition.topic);
    if (wanted == topics.end() || (held != topic_ids_.end() && held->second != wanted->second)) {
      jobs_.add(remove(partition, jobs_.completion()));
    }
  }
  topic_ids_ = std::move(topics);
  jobs_.then([this, done = std::move(done)]() mutable {
    jobs_.add(replace_file(storage_.runtime(), storage_.path_of(topic_ids_name),
                           format_topic_ids(topic_ids_), jobs_.completion()));
    jobs_.then(std::move(done));
  });
  return handle;
}

// The data directory may be new, and any of its parents with it.
void LogStore::sync_ancestors() {
  std::string path = storage_.settings().log_dir;
  while (parent_directory(path) != path) {
    path = parent_directory(path);
    jobs_.add(storage_.disk().sync_directory(path, [done = jobs_.completion()](std::error_code e) {
      // One that we may not read is not one that we made.
      done(e == std::errc::permission_denied ? std::error_code() : e);
    }));
  }
}

void LogStore::flush_logs() {
  for (auto& [partition, log] : logs_) {
    if (log.state_.segments.empty() && log.writable()) continue;
    jobs_.add(log.flusher_.request(Flusher::Depth::recovery_point, jobs_.completion()));
  }
}

void LogStore::save_checkpoints(DiskJobs& jobs) {
  jobs.add(checkpoints_.recovery_points.save(jobs.completion()));
  jobs.add(checkpoints_.log_starts.save(jobs.completion()));
  jobs.add(checkpoints_.high_watermarks.save(jobs.completion()));
  jobs.add(checkpoints_.first_dirty_offsets.save(jobs.completion()));
}

}  // namespace faultline::log
