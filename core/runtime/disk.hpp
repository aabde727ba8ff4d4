#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/runtime/callback.hpp"
#include "core/runtime/payload.hpp"
#include "core/runtime/result.hpp"

namespace faultline {

/// An open file. The synchronous calls work on the page cache: their effects survive the death of
/// the process, but a power loss keeps any mix of the sectors that were not synced.
class File {
 public:
  virtual ~File() = default;

  virtual std::uint64_t size() const = 0;

  /// After an error, a first part of `data` may be in the file.
  [[nodiscard]] virtual std::error_code append(Payload data) = 0;
  [[nodiscard]] virtual std::error_code truncate(std::uint64_t size) = 0;

  /// Bytes to look at; fewer than `size` at the end of the file. Blocks if they are not cached.
  virtual Result<Bytes> read(std::uint64_t position, std::size_t size) = 0;
  /// A range inside the file to pass to Connection::send without copying it, and for no other use.
  /// It keeps its content whatever happens to the file afterwards.
  virtual Result<Payload> share(std::uint64_t position, std::size_t size) = 0;

  /// Whether a range can be had without waiting for the device.
  virtual bool cached(std::uint64_t position, std::size_t size) const = 0;
  /// Brings a range into the cache without blocking the loop.
  virtual Handle prefetch(std::uint64_t position, std::size_t size,
                          Callback<std::error_code> done) = 0;

  /// Makes the content and size as of this call durable, but not the file's name: see
  /// Disk::sync_directory. It goes on if the File is dropped. After a failure, what was unsynced
  /// may be gone even though a later sync succeeds.
  virtual Handle sync(Callback<std::error_code> done) = 0;
};

enum class OpenMode {
  existing,  ///< fails with no_such_file_or_directory if it is missing
  create,    ///< makes it empty if it is missing
  replace,   ///< makes it empty in any case
};

/// A file system, with "/" between the parts of a path. Until its directory is synced, each
/// creation, rename and removal may be undone by a power loss, independently of the others.
class Disk {
 public:
  virtual ~Disk() = default;

  /// An open file stays usable after its name is changed or removed.
  virtual Result<std::unique_ptr<File>> open(const std::string& path, OpenMode mode) = 0;
  virtual bool exists(const std::string& path) = 0;
  /// The names in a directory, sorted.
  virtual Result<std::vector<std::string>> list(const std::string& directory) = 0;
  /// Makes missing parents too, and succeeds if the directory is there.
  [[nodiscard]] virtual std::error_code make_directory(const std::string& path) = 0;
  /// Atomically renames a file or directory within its directory, replacing a file at `to`.
  [[nodiscard]] virtual std::error_code rename(const std::string& from, const std::string& to) = 0;

  /// Removes a file or a whole directory, some time before `done`. A missing one is no error.
  virtual Handle remove(const std::string& path, Callback<std::error_code> done) = 0;
  virtual Handle sync_directory(const std::string& path, Callback<std::error_code> done) = 0;
};

}  // namespace faultline
