#include "core/zookeeper/server/storage.hpp"

#include <algorithm>
#include <charconv>

#include "core/runtime/files.hpp"

namespace faultline::zookeeper {
namespace {

std::string file_name(FileKind kind, std::uint64_t generation) {
  return fmt::format("{}.{:010}", kind == FileKind::log ? "log" : "snapshot", generation);
}

/// None for a file that is not a log or a snapshot.
std::optional<std::uint64_t> generation_of(std::string_view name) {
  const std::string_view digits = name.substr(name.find('.') + 1);
  std::uint64_t generation = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), generation);
  for (const FileKind kind : {FileKind::log, FileKind::snapshot}) {
    if (name == file_name(kind, generation)) return generation;
  }
  return std::nullopt;
}

}  // namespace

Storage::Storage(Runtime& runtime, std::string directory, std::int32_t generations_kept)
    : runtime_(runtime),
      directory_(std::move(directory)),
      generations_kept_(std::max(generations_kept, 1)) {}

Result<std::optional<Storage::Generation>, std::string> Storage::open() {
  if (const auto error = runtime_.disk().make_directory(directory_)) return error.message();
  const auto names = runtime_.disk().list(directory_);
  if (!names) return names.error().message();

  std::uint64_t newest_log = 0;
  for (const std::string& name : *names) {
    std::uint64_t& newest = name.starts_with("log") ? newest_log : generation_;
    newest = std::max(newest, generation_of(name).value_or(0));
  }
  // A generation's log is written first, so one log beyond the last snapshot is normal.
  if (newest_log > generation_ + 1) {
    return file_name(FileKind::snapshot, newest_log - 1) + " is missing";
  }
  if (newest_log > generation_) runtime_.probe("zookeeper.snapshot-was-interrupted");
  if (generation_ == 0) return std::nullopt;

  auto snapshot = read(FileKind::snapshot);
  if (!snapshot) return snapshot.error();
  auto log = read(FileKind::log);
  if (!log) return log.error();
  return Generation{snapshot->front(), std::move(*log)};
}

Result<std::vector<Bytes>, std::string> Storage::read(FileKind kind) {
  const auto fault = [&](std::string_view what) {
    return fmt::format("{}: {}", file_name(kind, generation_), what);
  };
  auto content = read_file(runtime_.disk(), path_of(kind, generation_));
  if (!content) return fault(content.error().message());
  runtime_.charge(Work::checksum_byte, content->size());
  auto records = read_records(std::move(*content), kind);
  if (!records) return fault(records.error());
  // Each file was synced with its first record before it got its name.
  if (records->empty()) return fault("its checksum is wrong");
  return records;
}

void Storage::begin_generation(const Payload& image) {
  runtime_.charge(Work::checksum_byte, image.size());
  gathering_.snapshot = file_header(FileKind::snapshot);
  gathering_.snapshot->append(file_record(image));
  gathering_.records = file_header(FileKind::log);
}

void Storage::append(const LogRecord& record, Progress progress) {
  const Payload body = wire::encode(record, jute);
  runtime_.charge(Work::checksum_byte, body.size());
  gathering_.records.append(file_record(body));
  gathering_.progress = progress;
  schedule_flush();
}

Handle Storage::when_durable(Callback<> done) {
  schedule_flush();
  return gathering_.waiters.emplace_back(std::move(done)).handle();
}

template <class Next>
Callback<std::error_code> Storage::then(Next next) {
  return [this, next = std::move(next)](std::error_code error) { error ? fail(error) : next(); };
}

void Storage::schedule_flush() {
  if (!flushing_ && !flush_.pending()) flush_ = runtime_.clock().soon([this] { flush(); });
}

void Storage::flush() {
  flushing_ = std::exchange(gathering_, {.progress = gathering_.progress});
  if (flushing_->snapshot) return log_ ? write_generation() : sync_parents_of(directory_);
  if (flushing_->records.empty()) return finish_flush();
  if (const auto error = log_->append(std::move(flushing_->records))) return fail(error);
  step_ = log_->sync(then([this] { finish_flush(); }));
}

/// The data directory may be new, and would take its files along if a power loss undid it.
void Storage::sync_parents_of(const std::string& directory) {
  std::string parent = parent_directory(directory);
  if (parent == directory) return write_generation();
  step_ = runtime_.disk().sync_directory(parent, then([this, parent] { sync_parents_of(parent); }));
}

/// The snapshot's name goes last, and makes the generation count.
void Storage::write_generation() {
  const auto write_snapshot = [this] {
    step_ = replace_file(runtime_, path_of(FileKind::snapshot, generation_ + 1),
                         std::move(*flushing_->snapshot), then([this] { switch_generation(); }));
  };
  step_ = replace_file(runtime_, path_of(FileKind::log, generation_ + 1),
                       std::move(flushing_->records), then(write_snapshot));
}

void Storage::switch_generation() {
  auto log = runtime_.disk().open(path_of(FileKind::log, ++generation_), OpenMode::existing);
  if (!log) return fail(log.error());
  log_ = std::move(*log);
  purge();
  finish_flush();
}

void Storage::finish_flush() {
  Batch flushed = *std::exchange(flushing_, std::nullopt);
  durable_ = flushed.progress;
  if (!gathering_.records.empty() || !gathering_.waiters.empty()) schedule_flush();
  for (Callback<>& waiter : flushed.waiters) waiter();
}

void Storage::purge() {
  const auto names = runtime_.disk().list(directory_);
  if (!names) return fail(names.error());
  for (const std::string& name : *names) {
    const auto generation = generation_of(name);
    if (!generation || *generation + generations_kept_ > generation_) continue;
    runtime_.probe("zookeeper.generation-purged");
    removals_.keep(runtime_.disk().remove(directory_ + '/' + name, then([] {})));
  }
}

void Storage::fail(std::error_code error) {
  runtime_.probe("zookeeper.disk-fails");
  runtime_.exit(ExitStatus::failed,
                fmt::format("cannot write to {}: {}", directory_, error.message()));
}

std::string Storage::path_of(FileKind kind, std::uint64_t generation) const {
  return directory_ + '/' + file_name(kind, generation);
}

}  // namespace faultline::zookeeper
