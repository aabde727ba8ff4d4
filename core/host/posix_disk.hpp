#pragma once

#include <sys/types.h>

#include <map>

#include "core/host/inode.hpp"
#include "core/host/worker.hpp"
#include "core/runtime/runtime.hpp"

namespace faultline::host {

class PosixDisk final : public Disk {
 public:
  PosixDisk(Runtime& runtime, Reactor& reactor);

  Result<std::unique_ptr<File>> open(const std::string& path, OpenMode mode) override;
  bool exists(const std::string& path) override;
  Result<std::vector<std::string>> list(const std::string& directory) override;
  std::error_code make_directory(const std::string& path) override;
  std::error_code rename(const std::string& from, const std::string& to) override;
  Handle remove(const std::string& path, Callback<std::error_code> done) override;
  Handle sync_directory(const std::string& path, Callback<std::error_code> done) override;

 private:
  class OpenFile;
  /// A device, and an inode's number on it.
  using Identity = std::pair<dev_t, ino_t>;

  std::shared_ptr<Inode> inode_of(Identity identity, Descriptor descriptor, std::uint64_t size);
  /// Whether ranges of files on `device`, which `directory` is on, may leave by sendfile.
  bool lends_pages(dev_t device, const std::string& directory);

  Runtime& runtime_;
  std::map<Identity, std::weak_ptr<Inode>> inodes_;
  std::size_t sweep_at_ = 0;
  std::map<dev_t, bool> lends_pages_;
  /// Where the readers send what they load. It outlives them.
  Descriptor sink_;

  /// One file's syncs all go to one of these. The kernel reports a failed write-back once, so of
  /// two syncs at a time the wrong one could succeed.
  std::deque<Worker> syncers_;
  std::deque<Worker> readers_;
  Worker remover_;
};

}  // namespace faultline::host
