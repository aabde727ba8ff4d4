#pragma once

#include "core/runtime/runtime.hpp"
#include "core/runtime/scope.hpp"
#include "core/zookeeper/server/file_format.hpp"

namespace faultline::zookeeper {

/// A server's data directory. It holds numbered generations, each a snapshot and the log that
/// follows it, and the newest one with a snapshot is the server's whole state.
///
/// Writes gather while the disk is busy and then share one sync. A disk error ends the process.
class Storage {
 public:
  /// How far the log has got.
  struct Progress {
    Zxid last;
    Epochs epochs;
  };

  struct Generation {
    Bytes image;
    std::vector<Bytes> records;
  };

  Storage(Runtime& runtime, std::string directory, std::int32_t generations_kept);

  /// The newest generation, none in a new directory, or what is wrong. Begin a generation next:
  /// what was read may so far be in the page cache alone.
  Result<std::optional<Generation>, std::string> open();

  /// Supersedes all that was written, so the records that are still needed have to follow at once.
  void begin_generation(const Payload& image);
  void append(const LogRecord& record, Progress progress);

  /// Calls back, in order, once all that was written before this call is durable.
  Handle when_durable(Callback<> done);
  const Progress& durable() const { return durable_; }

 private:
  struct Batch {
    std::optional<Payload> snapshot;
    Payload records;
    Progress progress;
    std::vector<Callback<>> waiters;
  };

  Result<std::vector<Bytes>, std::string> read(FileKind kind);
  void schedule_flush();
  void flush();
  void sync_parents_of(const std::string& directory);
  void write_generation();
  void switch_generation();
  void finish_flush();
  void purge();

  /// Goes on with `next` unless the step failed.
  template <class Next>
  Callback<std::error_code> then(Next next);
  void fail(std::error_code error);
  std::string path_of(FileKind kind, std::uint64_t generation) const;

  Runtime& runtime_;
  std::string directory_;
  std::uint64_t generations_kept_;
  std::uint64_t generation_ = 0;
  std::unique_ptr<File> log_;

  Batch gathering_;
  std::optional<Batch> flushing_;
  Progress durable_;
  Handle flush_;
  Handle step_;
  Scope removals_;
};

}  // namespace faultline::zookeeper
