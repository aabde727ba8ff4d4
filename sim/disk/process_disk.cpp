#include "sim/disk/process_disk.hpp"

#include "core/runtime/assert.hpp"

namespace faultline::sim {

class ProcessDisk::OpenFile final : public File {
 public:
  OpenFile(ProcessDisk& disk, Volume::FileRef file) : disk_(disk), file_(std::move(file)) {}

  std::uint64_t size() const override { return file_->size(); }

  std::error_code append(Payload data) override {
    if (const auto error = disk_.begin_change(data.size())) return error;
    return disk_.volume_.append(disk_.loop_, *file_, std::move(data));
  }

  std::error_code truncate(std::uint64_t size) override {
    if (const auto error = disk_.begin_change()) return error;
    return disk_.volume_.truncate(*file_, size);
  }

  Result<Bytes> read(std::uint64_t position, std::size_t size) override {
    const std::uint64_t available = file_->size() - std::min(position, file_->size());
    if (const auto error = disk_.begin_call(std::min(size, available))) return error;
    auto range = disk_.volume_.read(disk_.loop_, *file_, position, size);
    if (!range) return range.error();
    return range->take_contiguous(range->size());
  }

  Result<Payload> share(std::uint64_t position, std::size_t size) override {
    if (const auto error = disk_.begin_call()) return error;
    FAULTLINE_ASSERT(position + size <= file_->size(), "shared {} bytes at {} of a file of {}",
                     size, position, file_->size());
    // These bytes leave the process unseen, so it has to have made sure of them.
    FAULTLINE_ASSERT(!file_->rotten_within(position, size),
                     "served damaged bytes, among {} at position {} of a file", size, position);
    return disk_.volume_.read(disk_.loop_, *file_, position, size);
  }

  bool cached(std::uint64_t position, std::size_t size) const override {
    return disk_.volume_.cached(*file_, position, size);
  }

  Handle prefetch(std::uint64_t position, std::size_t size,
                  Callback<std::error_code> done) override {
    if (disk_.begin_call()) return {};
    Handle handle = done.handle();
    disk_.volume_.prefetch(disk_.loop_, file_, position, size, std::move(done));
    return handle;
  }

  Handle sync(Callback<std::error_code> done) override {
    if (disk_.begin_sync()) return {};
    Handle handle = done.handle();
    disk_.volume_.sync(disk_.loop_, file_, std::move(done));
    return handle;
  }

 private:
  ProcessDisk& disk_;
  Volume::FileRef file_;
};

Result<std::unique_ptr<File>> ProcessDisk::open(const std::string& path, OpenMode mode) {
  if (const auto error = mode == OpenMode::existing ? begin_call() : begin_change()) return error;
  auto file = volume_.open(path, mode);
  if (!file) return file.error();
  return std::make_unique<OpenFile>(*this, std::move(*file));
}

bool ProcessDisk::exists(const std::string& path) { return !begin_call() && volume_.find(path); }

Result<std::vector<std::string>> ProcessDisk::list(const std::string& directory) {
  if (const auto error = begin_call()) return error;
  return volume_.list(directory);
}

std::error_code ProcessDisk::make_directory(const std::string& path) {
  if (const auto error = begin_change()) return error;
  return volume_.make_directory(path);
}

std::error_code ProcessDisk::rename(const std::string& from, const std::string& to) {
  if (const auto error = begin_change()) return error;
  return volume_.rename(from, to);
}

Handle ProcessDisk::remove(const std::string& path, Callback<std::error_code> done) {
  if (begin_change()) return {};
  Handle handle = done.handle();
  volume_.remove(loop_, path, std::move(done));
  return handle;
}

Handle ProcessDisk::sync_directory(const std::string& path, Callback<std::error_code> done) {
  if (begin_sync()) return {};
  Handle handle = done.handle();
  volume_.sync_directory(loop_, path, std::move(done));
  return handle;
}

std::error_code ProcessDisk::begin_call(std::size_t bytes) {
  if (loop_.fenced()) return std::make_error_code(std::errc::operation_canceled);
  loop_.spend(Cost::file_call);
  loop_.spend(Cost::file_byte, bytes);
  return {};
}

std::error_code ProcessDisk::begin_change(std::size_t bytes) {
  if (!loop_.fenced()) before_change_();
  return begin_call(bytes);
}

std::error_code ProcessDisk::begin_sync() {
  if (const auto error = begin_change()) return error;
  loop_.spend(Cost::sync);
  if (on_sync_) on_sync_();
  return {};
}

}  // namespace faultline::sim
