#include "core/host/posix_disk.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "core/host/page_cache.hpp"
#include "core/host/paths.hpp"
#include "core/runtime/assert.hpp"
#include "core/runtime/files.hpp"

namespace faultline::host {
namespace {

// Odd, as inode numbers tend to be spaced by powers of two.
constexpr int sync_threads = 7;
constexpr int read_threads = 3;

Worker& worker_for(std::deque<Worker>& workers, std::uint64_t key) {
  return workers[key % workers.size()];
}

Descriptor open_descriptor(const std::string& path, OpenMode mode) {
  const int create = mode == OpenMode::existing ? 0 : O_CREAT;
  Descriptor file(::open(path.c_str(), O_RDWR | O_CLOEXEC | create, 0666));
  if (file || mode != OpenMode::existing || (errno != EACCES && errno != EROFS)) return file;
  return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

}  // namespace

class PosixDisk::OpenFile final : public File {
 public:
  OpenFile(PosixDisk& disk, std::shared_ptr<Inode> inode, Identity identity, std::string directory)
      : disk_(disk),
        inode_(std::move(inode)),
        identity_(std::move(identity)),
        directory_(std::move(directory)) {}

  std::uint64_t size() const override { return inode_->size(); }

  std::error_code append(Payload data) override { return inode_->append(std::move(data)); }

  // Even if this process has shared nothing, a socket of the one before may still hold pages.
  std::error_code truncate(std::uint64_t size) override {
    return inode_->truncate(size, size > 0 && lends_pages());
  }

  Result<Bytes> read(std::uint64_t position, std::size_t size) override {
    return inode_->read(position, size);
  }

  Result<Payload> share(std::uint64_t position, std::size_t size) override {
    FAULTLINE_ASSERT(position + size <= inode_->size(), "shared {} bytes at {} of a file of {}",
                     size, position, inode_->size());
    if (lends_pages()) return inode_->share(position, size);
    auto copy = inode_->read(position, size);
    if (!copy) return copy.error();
    return std::move(*copy);
  }

  // Logs are written and read in order, so the two ends of a range speak for the middle.
  bool cached(std::uint64_t position, std::size_t size) const override {
    const std::uint64_t end = std::min(position + size, inode_->size());
    const Descriptor& file = inode_->descriptor();
    return position >= end || (in_page_cache(file, position) && in_page_cache(file, end - 1));
  }

  Handle prefetch(std::uint64_t position, std::size_t size,
                  Callback<std::error_code> done) override {
    auto load = [inode = inode_, position, size, &sink = disk_.sink_] {
      return load_into_page_cache(inode->descriptor(), position, size, sink);
    };
    return worker_for(disk_.readers_, identity_.second).run(std::move(load), std::move(done));
  }

  Handle sync(Callback<std::error_code> done) override {
    auto flush = [inode = inode_] { return error_of(::fdatasync(inode->descriptor().number())); };
    return worker_for(disk_.syncers_, identity_.second).run(std::move(flush), std::move(done));
  }

 private:
  bool lends_pages() { return disk_.lends_pages(identity_.first, directory_); }

  PosixDisk& disk_;
  std::shared_ptr<Inode> inode_;
  Identity identity_;
  std::string directory_;
};

PosixDisk::PosixDisk(Runtime& runtime, Reactor& reactor)
    : runtime_(runtime), sink_(::open("/dev/null", O_WRONLY | O_CLOEXEC)), remover_(reactor) {
  for (int i = 0; i < sync_threads; ++i) syncers_.emplace_back(reactor);
  for (int i = 0; i < read_threads; ++i) readers_.emplace_back(reactor);
}

Result<std::unique_ptr<File>> PosixDisk::open(const std::string& path, OpenMode mode) {
  Descriptor descriptor = open_descriptor(path, mode);
  struct stat status{};
  if (!descriptor || ::fstat(descriptor.number(), &status) < 0) return last_error();
  const Identity identity(status.st_dev, status.st_ino);
  auto inode = inode_of(identity, std::move(descriptor), status.st_size);
  auto file = std::make_unique<OpenFile>(*this, std::move(inode), identity, parent_directory(path));
  if (mode == OpenMode::replace) {
    if (const auto error = file->truncate(0)) return error;
  }
  return file;
}

bool PosixDisk::exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

Result<std::vector<std::string>> PosixDisk::list(const std::string& directory) {
  return list_directory(directory);
}

std::error_code PosixDisk::make_directory(const std::string& path) {
  return make_directories(path);
}

std::error_code PosixDisk::rename(const std::string& from, const std::string& to) {
  return error_of(::rename(from.c_str(), to.c_str()));
}

Handle PosixDisk::remove(const std::string& path, Callback<std::error_code> done) {
  return remover_.run([path] { return remove_tree(path); }, std::move(done));
}

Handle PosixDisk::sync_directory(const std::string& path, Callback<std::error_code> done) {
  // Opened now, since it may have another name by the time the worker gets to it.
  const auto directory = std::make_shared<Descriptor>();
  *directory = Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  auto flush = [directory, unopened = error_of(directory->number())] {
    return unopened ? unopened : error_of(::fsync(directory->number()));
  };
  Worker& syncer = worker_for(syncers_, std::hash<std::string>()(path));
  return syncer.run(std::move(flush), std::move(done));
}

std::shared_ptr<Inode> PosixDisk::inode_of(Identity identity, Descriptor descriptor,
                                           std::uint64_t size) {
  if (inodes_.size() >= sweep_at_) {
    std::erase_if(inodes_, [](const auto& entry) { return entry.second.expired(); });
    sweep_at_ = 2 * inodes_.size() + 64;
  }
  std::weak_ptr<Inode>& known = inodes_[identity];
  auto inode = known.lock();
  if (!inode) known = inode = std::make_shared<Inode>(std::move(descriptor), size);
  return inode;
}

bool PosixDisk::lends_pages(dev_t device, const std::string& directory) {
  if (const auto known = lends_pages_.find(device); known != lends_pages_.end()) {
    return known->second;
  }
  const Result<bool> trial = can_spare_lent_pages(directory);
  // These pass, and say nothing about the file system.
  if (!trial && (trial.error() == std::errc::no_such_file_or_directory ||
                 trial.error() == std::errc::no_space_on_device ||
                 trial.error() == std::errc::too_many_files_open)) {
    return false;
  }
  const bool lends = trial && *trial;
  if (!lends) {
    runtime_.log(LogLevel::info,
                 "the file system of {} cannot truncate safely under sendfile, so reads are copied",
                 directory);
  }
  return lends_pages_[device] = lends;
}

}  // namespace faultline::host
