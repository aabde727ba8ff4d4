/// The parts of the input are the files of a data directory. The log that recovery makes of them
/// is read, searched, written to, cut and opened again.

#include "core/log/log_store.hpp"
#include "core/runtime/files.hpp"
#include "core/wire/batch_builder.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tests/support/simulated_node.hpp"

namespace faultline::fuzz {
namespace {

constexpr std::array log_paths{"d/t-0/00000000000000000000.log",
                               "d/t-0/00000000000000000000.index",
                               "d/t-0/00000000000000000000.timeindex",
                               "d/t-0/00000000000000000003.log",
                               "d/t-0/00000000000000000003.index",
                               "d/t-0/00000000000000000003.timeindex",
                               "d/t-0/00000000000000000003.snapshot",
                               "d/t-0/00000000000000000005.snapshot",
                               "d/t-0/leader-epoch-checkpoint",
                               "d/recovery-point-offset-checkpoint",
                               "d/log-start-offset-checkpoint",
                               "d/replication-offset-checkpoint",
                               "d/topic-ids",
                               "d/.kafka_cleanshutdown"};

class LogOwner : public SimulatedNode {
 public:
  void open() {
    store_.reset();
    // Damage that recovery had no reason to read may turn up later, and stops the broker.
    auto store = log::LogStore::open(runtime(), settings_, [this](auto) { failed_ = true; });
    FAULTLINE_ASSERT(store, "recovery failed: {}", store.error().message());
    store_ = std::move(*store);
    wait([&](Callback<> done) { return store_->start(std::move(done)); });
  }
  void close() {
    wait([&](Callback<> done) { return store_->close(BrokerEpoch(1), std::move(done)); });
  }
  void flush() {
    wait([&](Callback<> done) { return log().flush(std::move(done)); });
  }

  log::Log& log() { return store_->get_or_create({"t", 0}); }
  bool failed() const { return failed_; }

  void append(std::int32_t number, LeaderEpoch epoch) {
    wire::BatchBuilder batch;
    batch.add({.timestamp = WallTime(1s * (number + 1)), .value = as_bytes("value")});
    std::ignore = log().append_as_leader(
        batch.build({ProducerId(1), ProducerEpoch(0), number}).bytes(), epoch);
  }

 private:
  void wait(const std::function<Handle(Callback<>)>& start) {
    bool finished = false;
    const Handle pending = start([&] { finished = true; });
    FAULTLINE_ASSERT(run_until([&] { return finished || failed_; }), "the store never called back");
  }

  /// Three batches to a segment, and an index entry for each.
  BrokerSettings settings_{.log_dir = "d",
                           .topic_defaults = {.segment_bytes = 250, .index_interval_bytes = 1}};
  std::unique_ptr<log::LogStore> store_;
  bool failed_ = false;
};

/// A producer snapshot has its version, and then the CRC of the rest.
Bytes with_snapshot_crc(const Bytes& snapshot) {
  constexpr std::size_t entries_at = sizeof(std::int16_t) + sizeof(std::uint32_t);
  if (snapshot.size() < entries_at) return snapshot;
  ByteWriter out;
  out.append(snapshot.view().first(sizeof(std::int16_t)));
  out.put(wire::crc32c(snapshot.view().subspan(entries_at)));
  out.append(snapshot.view().subspan(entries_at));
  return out.finish();
}

void write_log_files(Disk& disk, const std::vector<Bytes>& files) {
  FAULTLINE_ASSERT(!disk.make_directory("d/t-0"), "cannot make the directory");
  for (std::size_t i = 0; i < std::min(files.size(), log_paths.size()); ++i) {
    if (files[i].empty()) continue;
    const std::string path = log_paths.at(i);
    const Bytes content =
        path.ends_with(".snapshot") ? with_snapshot_crc(files[i]) : with_batch_crcs(files[i]);
    FAULTLINE_ASSERT(!(*disk.open(path, OpenMode::replace))->append(content), "cannot write");
  }
}

void look_through(log::Log& log) {
  const Offset end = log.end_offset();
  FAULTLINE_ASSERT(log.start_offset() <= end, "the log ends before it starts");
  for (const Offset from : {log.start_offset(), Offset(2), Offset(4), end - 1}) {
    std::ignore = log.read({from, end, 100});
    std::ignore = log.share({from, end - 1, 1000});
    log.bytes_between(from, end);
    log.end_of_epoch(log.epoch_at(from));
  }
  std::ignore = log.offset_for_time(WallTime(3s));
  std::ignore = log.offset_of_max_timestamp();
}

bool recover_log(const Bytes& input) {
  LogOwner node;
  write_log_files(node.disk(), split_parts(input));
  node.open();
  const bool has_records = node.log().end_offset() > node.log().start_offset();
  look_through(node.log());
  node.append(5, std::max(node.log().latest_epoch(), LeaderEpoch(2)));
  node.log().truncate_to(Offset(4));
  node.flush();
  node.log().enforce_retention(Offset(3));
  const Offset end = node.log().end_offset();
  node.close();
  if (node.failed()) return false;

  node.open();
  FAULTLINE_ASSERT(node.log().end_offset() <= end, "truncated records came back");
  look_through(node.log());
  return has_records;
}

std::vector<Bytes> log_seeds() {
  LogOwner node;
  node.open();
  std::vector<Bytes> seeds;
  const auto keep_files = [&] {
    std::vector<Bytes> files;
    for (const char* path : log_paths) {
      files.push_back(node.machine().read_file(path).value_or(Payload()).flatten());
    }
    seeds.push_back(join_parts(files));
  };
  for (std::int32_t number = 0; number < 5; ++number) node.append(number, LeaderEpoch(number / 2));
  node.log().raise_start(Offset(1));
  node.log().remember_high_watermark(Offset(4));
  keep_files();
  node.run_for(2min);
  keep_files();
  node.close();
  keep_files();
  return seeds;
}

}  // namespace

Target log_files() { return {"log-files", recover_log, log_seeds}; }

}  // namespace faultline::fuzz
