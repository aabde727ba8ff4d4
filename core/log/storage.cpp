#include "core/log/storage.hpp"

#include "core/log/batch_cursor.hpp"
#include "core/runtime/files.hpp"

namespace faultline::log {

std::string Storage::path_of(std::string_view name) const {
  return fmt::format("{}/{}", settings_.log_dir, name);
}

bool Storage::check(std::error_code outcome) {
  if (outcome && !error_) {
    error_ = outcome;
    if (outcome != damaged_data()) {
      runtime_.log(LogLevel::error, "disk error in {}: {}", settings_.log_dir, outcome.message());
    }
    if (on_error_) on_error_(outcome);
  }
  return !error_;
}

Bytes Storage::read_if_present(const std::string& path) {
  auto content = read_file(disk(), path);
  if (content) return std::move(*content);
  if (content.error() != std::errc::no_such_file_or_directory) check(content.error());
  return {};
}

void Storage::remove_in_background(const std::string& path) {
  auto remove = [this, path] {
    removals_.keep(disk().remove(path, [this](std::error_code outcome) { check(outcome); }));
  };
  const Duration delay = runtime_.perturbing_delay("broker.file-removal-waits");
  delay > 0s ? removals_.keep(runtime_.clock().after(delay, std::move(remove))) : remove();
}

void DiskJobs::sync_directory(const std::string& path) {
  add(storage_.disk().sync_directory(path, completion()));
}

void DiskJobs::then(Callback<> next) {
  next_ = std::move(next);
  if (unfinished_ == 0) add(storage_.runtime().clock().soon(completion()));
}

void DiskJobs::cancel() {
  operations_.cancel_all();
  unfinished_ = 0;
  next_ = {};
}

void DiskJobs::finish_one(std::error_code outcome) {
  if (storage_.check(outcome) && --unfinished_ == 0) next_();
}

}  // namespace faultline::log
