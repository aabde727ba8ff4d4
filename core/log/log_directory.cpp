#include "core/log/log_directory.hpp"

#include <algorithm>

#include "core/log/epoch_journal.hpp"
#include "core/log/text_table.hpp"

namespace faultline::log {
namespace {

constexpr std::size_t offset_digits = 20;
constexpr std::string_view segment_suffix = ".log";
constexpr std::string_view offset_index_suffix = ".index";
constexpr std::string_view time_index_suffix = ".timeindex";
constexpr std::string_view snapshot_suffix = ".snapshot";
constexpr std::string_view aborted_suffix = ".txnindex";
constexpr std::string_view cleaned_suffix = ".log.cleaned";
constexpr std::string_view deleted_suffix = ".deleted";
constexpr std::string_view journal_in_directory = "/leader-epoch-journal";

/// Invalid unless `name` is an offset followed by `suffix`.
Offset offset_in(std::string_view name, std::string_view suffix) {
  Offset offset;
  const bool matches = name.size() == offset_digits + suffix.size() && name.ends_with(suffix) &&
                       parse_natural(name.substr(0, offset_digits), offset.value);
  return matches && offset <= wire::max_offset ? offset : Offset();
}

}  // namespace

std::optional<TopicPartition> parse_directory_name(std::string_view name) {
  const std::size_t dash = name.rfind('-');
  if (dash == 0 || dash == std::string_view::npos) return std::nullopt;
  TopicPartition partition{std::string(name.substr(0, dash))};
  if (!parse_natural(name.substr(dash + 1), partition.partition)) return std::nullopt;
  if (fmt::format("{}", partition) != name) return std::nullopt;
  return partition;
}

LogDirectory::LogDirectory(Storage& storage, const TopicPartition& partition)
    : storage_(storage), path_(fmt::format("{}/{}", storage.settings().log_dir, partition)) {}

std::string LogDirectory::aborted_path() const { return path_of(Offset(0), aborted_suffix); }

LogDirectory::Listing LogDirectory::list() {
  // A process that was killed may have left any name unsynced.
  exists_ = own_name_unsynced_ = names_unsynced_ = true;
  Listing listing;
  const auto names = storage_.disk().list(path_);
  if (!storage_.check(names)) return listing;
  for (const std::string& name : *names) {
    if (const Offset base = offset_in(name, segment_suffix); base.valid()) {
      listing.segments.push_back(base);
    } else if (const Offset offset = offset_in(name, snapshot_suffix); offset.valid()) {
      listing.snapshots.push_back(offset);
    } else if (name.ends_with(deleted_suffix)) {
      storage_.runtime().probe("log.deletion-resumed");
      storage_.remove_in_background(path_ + "/" + name);
    } else if (name.ends_with(cleaned_suffix)) {
      storage_.runtime().probe("log.cleaned-copy-thrown-away");
      discard(path_ + "/" + name);
    }
  }
  for (const std::string& name : *names) {
    const Offset base =
        std::max(offset_in(name, offset_index_suffix), offset_in(name, time_index_suffix));
    if (base.valid() && !std::ranges::binary_search(listing.segments, base)) {
      storage_.runtime().probe("log.index-without-segment");
      discard(path_ + "/" + name);
    }
  }
  return listing;
}

std::optional<Segment> LogDirectory::create_segment(Offset base) {
  if (!exists_) {
    if (!storage_.check(storage_.disk().make_directory(path_))) return std::nullopt;
    exists_ = own_name_unsynced_ = true;
  }
  // A flush of the segment is worth nothing unless its name is synced with it.
  names_unsynced_ = true;
  return open_segment(base, segment_suffix, OpenMode::replace);
}

std::optional<Segment> LogDirectory::open_segment(Offset base) {
  return open_segment(base, segment_suffix, OpenMode::existing);
}

SegmentIndex LogDirectory::read_index(Offset base, Offset limit) {
  const Bytes offsets = storage_.read_if_present(path_of(base, offset_index_suffix));
  const Bytes times = storage_.read_if_present(path_of(base, time_index_suffix));
  return {base, offsets.view(), times.view(), limit};
}

void LogDirectory::save_index(Segment& segment, DiskJobs& jobs) {
  // Times first: an offset entry vouches for the time entries up to it.
  if (auto update = segment.index().take_time_file_update()) {
    write(path_of(segment.base(), time_index_suffix), update->keep, update->bytes, jobs);
  }
  if (auto update = segment.index().take_offset_file_update()) {
    write(path_of(segment.base(), offset_index_suffix), update->keep, update->bytes, jobs);
  }
}

void LogDirectory::discard_segment(Offset base) {
  discard(path_of(base, segment_suffix));
  discard_indexes(base);
}

void LogDirectory::discard_indexes(Offset base) {
  discard(path_of(base, offset_index_suffix));
  discard(path_of(base, time_index_suffix));
}

std::optional<Segment> LogDirectory::move_segment(Offset base, Offset new_base) {
  discard_indexes(base);
  if (!rename(path_of(base, segment_suffix), path_of(new_base, segment_suffix)))
    return std::nullopt;
  return open_segment(new_base);
}

std::optional<Segment> LogDirectory::create_cleaned(Offset base) {
  names_unsynced_ = true;
  return open_segment(base, cleaned_suffix, OpenMode::replace);
}

bool LogDirectory::swap_in_cleaned(Offset base) {
  return rename(path_of(base, cleaned_suffix), path_of(base, segment_suffix));
}

void LogDirectory::discard_cleaned(Offset base) { discard(path_of(base, cleaned_suffix)); }

std::optional<ProducerTable> LogDirectory::read_snapshot(Offset offset) {
  return ProducerTable::decode(storage_.read_if_present(path_of(offset, snapshot_suffix)));
}

void LogDirectory::save_snapshot(Offset offset, Bytes content, DiskJobs& jobs) {
  write(path_of(offset, snapshot_suffix), 0, std::move(content), jobs);
}

void LogDirectory::discard_snapshot(Offset offset) { discard(path_of(offset, snapshot_suffix)); }

LeaderEpochs LogDirectory::recover_epoch_journal() {
  const Bytes content = storage_.read_if_present(path_ + std::string(journal_in_directory));
  EpochJournal journal = EpochJournal::parse(content.view());
  journal_unsynced_ = !content.empty();
  if (journal.sound_bytes < content.size()) {
    if (const auto file = open_journal()) storage_.check(file->truncate(journal.sound_bytes));
  }
  return std::move(journal.epochs);
}

bool LogDirectory::journal_epoch(LeaderEpoch epoch, Offset start) {
  const auto file = open_journal();
  if (!file) return false;
  journal_unsynced_ = true;
  const bool is_new = file->size() == 0;
  if (!storage_.check(file->append(EpochJournal::entry(epoch, start)))) return false;
  if (!is_new) return true;
  // Batches that outlive their whole journal are taken on trust, so it does not wait for a flush.
  // The next flush syncs both again, and hears of any error.
  names_unsynced_ = true;
  file->sync([](std::error_code) {}).detach();
  storage_.disk().sync_directory(path_, [](std::error_code) {}).detach();
  return true;
}

void LogDirectory::sync(DiskJobs& jobs) {
  if (std::exchange(journal_unsynced_, false)) {
    if (const auto file = open_journal()) jobs.add(file->sync(jobs.completion()));
  }
  if (storage_.runtime().has(Defect::unsynced_directory)) names_unsynced_ = false;
  if (std::exchange(names_unsynced_, false)) jobs.sync_directory(path_);
  if (std::exchange(own_name_unsynced_, false)) jobs.sync_directory(storage_.settings().log_dir);
}

std::unique_ptr<File> LogDirectory::open_journal() {
  auto file = storage_.disk().open(path_ + std::string(journal_in_directory), OpenMode::create);
  return storage_.check(file) ? std::move(*file) : nullptr;
}

std::string LogDirectory::path_of(Offset offset, std::string_view suffix) const {
  return fmt::format("{}/{:0{}}{}", path_, offset.value, offset_digits, suffix);
}

std::optional<Segment> LogDirectory::open_segment(Offset base, std::string_view suffix,
                                                  OpenMode mode) {
  auto file = storage_.disk().open(path_of(base, suffix), mode);
  if (!storage_.check(file)) return std::nullopt;
  return Segment(std::move(*file), base, storage_.runtime().clock().wall_time());
}

void LogDirectory::write(const std::string& path, std::size_t keep, Bytes bytes, DiskJobs& jobs) {
  const auto opened = storage_.disk().open(path, OpenMode::create);
  if (!storage_.check(opened)) return;
  File& file = **opened;
  if (keep == 0) names_unsynced_ = true;
  if (file.size() > keep && !storage_.check(file.truncate(keep))) return;
  if (storage_.check(file.append(std::move(bytes)))) jobs.add(file.sync(jobs.completion()));
}

void LogDirectory::discard(const std::string& path) {
  if (storage_.failed() || !storage_.disk().exists(path)) return;
  const std::string doomed = path + std::string(deleted_suffix);
  if (rename(path, doomed)) storage_.remove_in_background(doomed);
}

bool LogDirectory::rename(const std::string& from, const std::string& to) {
  names_unsynced_ = true;
  return !storage_.failed() && storage_.check(storage_.disk().rename(from, to));
}

}  // namespace faultline::log
