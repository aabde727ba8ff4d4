/// The parts of the input are the files of a data directory. The log that recovery makes of them
/// is read, searched, written to, cut, compacted and opened again.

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
                               "d/.kafka_cleanshutdown",
                               "d/t-0/00000000000000000000.txnindex",
                               "d/t-0/00000000000000000000.log.cleaned",
                               "d/cleaner-offset-checkpoint"};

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

  void append(std::int32_t number, LeaderEpoch epoch, bool transactional = false) {
    wire::BatchBuilder batch;
    batch.add({WallTime(1s * (number + 1)), as_bytes("k"), as_bytes("text")});
    std::ignore = log().append_as_leader(
        batch.build({ProducerId(1), ProducerEpoch(0), number, transactional}).bytes(), epoch);
  }
  void abort(ProducerEpoch producer_epoch, LeaderEpoch epoch) {
    std::ignore = log().append_marker({ProducerId(1), producer_epoch, false, 0}, epoch);
  }
  /// Long enough for two passes.
  void compact() {
    TopicSettings topic = settings_.topic_defaults;
    topic.cleanup_policy = CleanupPolicy::compact;
    topic.delete_retention = 0s;
    log().configure(topic);
    log().remember_high_watermark(log().end_offset());
    run_for(40s);
  }

 private:
  void wait(const std::function<Handle(Callback<>)>& start) {
    bool finished = false;
    const Handle pending = start([&] { finished = true; });
    FAULTLINE_ASSERT(run_until([&] { return finished || failed_; }), "the store never called back");
  }

  /// Three batches to a segment, and an index entry for each.
  BrokerSettings settings_{
      .log_dir = "d",
      .topic_defaults = {.segment_bytes = 250, .segment_age = forever, .index_interval_bytes = 1}};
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

/// An index of aborted transactions ends with the CRC of the rest.
Bytes with_trailing_crc(const Bytes& index) {
  ByteWriter out;
  out.append(index.view().first(index.size() - std::min(index.size(), sizeof(std::uint32_t))));
  out.put(wire::crc32c(out.view()));
  return out.finish();
}

Bytes with_crcs(std::string_view path, const Bytes& file) {
  if (path.ends_with(".snapshot")) return with_snapshot_crc(file);
  return path.ends_with(".txnindex") ? with_trailing_crc(file) : with_batch_crcs(file);
}

void write_log_files(Disk& disk, const std::vector<Bytes>& files) {
  FAULTLINE_ASSERT(!disk.make_directory("d/t-0"), "cannot make the directory");
  for (std::size_t i = 0; i < std::min(files.size(), log_paths.size()); ++i) {
    if (files[i].empty()) continue;
    const std::string path = log_paths.at(i);
    const Bytes content = with_crcs(path, files[i]);
    FAULTLINE_ASSERT(!(*disk.open(path, OpenMode::replace))->append(content), "cannot write");
  }
}

void look_through(log::Log& log) {
  const Offset end = log.end_offset();
  FAULTLINE_ASSERT(log.start_offset() <= end, "the log ends before it starts");
  for (const Offset from : {log.start_offset(), Offset(2), Offset(4), end - 1}) {
    std::ignore = log.read({from, end, 100});
    std::ignore = log.share({from, end - 1, 1000});
    std::ignore = log.share_committed({from, log.last_stable_offset(end), 1000});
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
  const LeaderEpoch epoch = std::max(node.log().latest_epoch(), LeaderEpoch(2));
  node.append(5, epoch);
  node.abort(ProducerEpoch(1), epoch);
  node.log().truncate_to(Offset(4));
  node.flush();
  node.compact();
  node.log().enforce_retention(Offset(3));
  const Offset end = node.log().end_offset();
  node.close();
  if (node.failed()) return false;

  node.open();
  FAULTLINE_ASSERT(node.log().end_offset() <= end, "truncated records came back");
  look_through(node.log());
  return has_records;
}

Bytes files_of(LogOwner& node) {
  std::vector<Bytes> files;
  for (const char* path : log_paths) {
    files.push_back(node.machine().read_file(path).value_or(Payload()).flatten());
  }
  return join_parts(files);
}

std::vector<Bytes> log_seeds() {
  std::vector<Bytes> seeds;
  LogOwner plain;
  plain.open();
  for (std::int32_t number = 0; number < 5; ++number) {
    plain.append(number, LeaderEpoch(number / 2));
    plain.flush();  // a log does not roll before its first name is durable
  }
  plain.log().raise_start(Offset(1));
  plain.log().remember_high_watermark(Offset(4));
  seeds.push_back(files_of(plain));
  plain.run_for(2min);
  seeds.push_back(files_of(plain));
  plain.close();
  seeds.push_back(files_of(plain));

  // An aborted transaction, and then an open one.
  LogOwner compacted;
  compacted.open();
  for (std::int32_t number = 0; number < 4; ++number) {
    compacted.append(number, LeaderEpoch(0), true);
    if (number == 1) compacted.abort(ProducerEpoch(0), LeaderEpoch(0));
    compacted.flush();
  }
  seeds.push_back(files_of(compacted));
  compacted.compact();
  compacted.close();
  seeds.push_back(files_of(compacted));
  return seeds;
}

}  // namespace

Target log_files() { return {"log-files", recover_log, log_seeds}; }

}  // namespace faultline::fuzz
