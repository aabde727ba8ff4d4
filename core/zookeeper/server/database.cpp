#include "core/zookeeper/server/database.hpp"

#include "core/runtime/events.hpp"

namespace faultline::zookeeper {
namespace {

/// How far a follower may be behind and still get a DIFF: zookeeper.commitLogCount.
std::size_t diff_window(const ZooKeeperSettings& settings) {
  return std::min(500, settings.snap_count);
}

}  // namespace

Database::Database(Runtime& runtime, const ZooKeeperSettings& settings)
    : runtime_(runtime),
      settings_(settings),
      storage_(runtime, settings.data_dir, settings.snap_retain_count),
      history_(tree_.position(), diff_window(settings)) {}

std::optional<std::string> Database::recover() {
  const auto found = storage_.open();
  if (!found) return found.error();
  if (const auto& generation = *found) {
    if (!load(generation->image)) return "its snapshot is malformed";
    for (const Bytes& body : generation->records) {
      auto record = wire::decode<LogRecord>(body, jute);
      if (!record || !play(std::move(*record))) return "its log does not follow its snapshot";
    }
  }
  runtime_.log(LogLevel::info, "recovered a snapshot at zxid {:#x} and a log up to {:#x}",
               history_.committed().zxid.value, history_.last().zxid.value);
  report_restored();
  // This also leaves any torn tail behind.
  take_snapshot();
  return std::nullopt;
}

void Database::accept_epoch(std::uint32_t epoch) {
  written_epochs_.accepted = epoch;
  write({.kind = LogRecord::Kind::epochs, .epochs = written_epochs_});
}

void Database::enter_accepted_epoch() {
  written_epochs_.current = written_epochs_.accepted;
  write({.kind = LogRecord::Kind::epochs, .epochs = written_epochs_});
}

bool Database::append(Transaction transaction) {
  if (!history_.append(transaction)) return false;
  write({.transaction = std::move(transaction)});
  return true;
}

bool Database::truncate(Position keep) {
  if (keep == history_.last()) return true;
  if (!history_.truncate(keep)) return false;
  runtime_.probe("zookeeper.log-truncated");
  runtime_.log(LogLevel::info, "truncated the log to zxid {:#x}", keep.zxid.value);
  write({.kind = LogRecord::Kind::truncation, .keep = keep});
  return true;
}

bool Database::install(const Payload& image) {
  if (!load(image)) return false;
  runtime_.probe("zookeeper.snapshot-installed");
  runtime_.log(LogLevel::info, "installed a snapshot at zxid {:#x}", tree_.position().zxid.value);
  report_restored();
  take_snapshot();
  return true;
}

void Database::commit(Zxid limit, const OnApplied& on_applied) {
  while (const Transaction* transaction = history_.commit_next(limit)) {
    runtime_.charge(Work::record, 1 + transaction->ops.steps.size());
    const Zxid previous = tree_.position().zxid;
    const auto results = tree_.apply(*transaction);
    if (!results) {
      return runtime_.exit(ExitStatus::failed, fmt::format("zxid {:#x} does not fit the tree",
                                                           transaction->zxid().value));
    }
    report(*transaction, *results, previous);
    on_applied(*transaction, *results);
    ++commits_since_snapshot_;
  }
  if (commits_since_snapshot_ >= settings_.snap_count ||
      runtime_.perturbed("zookeeper.snapshot-is-early")) {
    if (history_.last() != history_.committed())
      runtime_.probe("zookeeper.snapshot-under-proposals");
    take_snapshot();
  }
}

bool Database::load(const Payload& image) {
  auto tree = Tree::from_image(image);
  if (!tree) return false;
  tree_ = std::move(*tree);
  history_ = History(tree_.position(), diff_window(settings_));
  return true;
}

bool Database::play(LogRecord record) {
  switch (record.kind) {
    case LogRecord::Kind::transaction: return history_.append(std::move(record.transaction));
    case LogRecord::Kind::truncation:
      runtime_.probe("zookeeper.truncation-replayed");
      return history_.truncate(record.keep);
    case LogRecord::Kind::epochs: written_epochs_ = record.epochs; return true;
  }
  return false;
}

void Database::write(const LogRecord& record) {
  storage_.append(record, {history_.last().zxid, written_epochs_});
}

void Database::take_snapshot() {
  commits_since_snapshot_ = 0;
  storage_.begin_generation(tree_.image());
  write({.kind = LogRecord::Kind::epochs, .epochs = written_epochs_});
  for (Transaction& uncommitted : history_.after(tree_.position().zxid)) {
    write({.transaction = std::move(uncommitted)});
  }
}

void Database::report(const Transaction& transaction, const std::vector<OpResult>& results,
                      Zxid previous) {
  const std::int32_t server = settings_.id;
  const std::int64_t zxid = transaction.zxid().value;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Op& op = transaction.ops.steps[index];
    if (op.code == OpCode::remove) {
      runtime_.observe(event::ZooKeeperNodeDeleted{server, zxid, op.path});
    } else if (op.creates() || op.code == OpCode::set_data) {
      const auto owner = static_cast<std::int64_t>(results[index].stat.ephemeral_owner);
      runtime_.observe(event::ZooKeeperNodeWritten{server, zxid, op.path, op.data, owner});
    }
  }
  if (transaction.kind != Transaction::Kind::write) {
    runtime_.observe(
        event::ZooKeeperSessionChanged{server, zxid, static_cast<std::int64_t>(transaction.session),
                                       transaction.kind == Transaction::Kind::open_session});
  }
  runtime_.observe(event::ZooKeeperCommitted{server, zxid, previous.value,
                                             transaction.position.digest, tree_.digest()});
}

void Database::report_restored() {
  runtime_.observe(
      event::ZooKeeperRestored{settings_.id, tree_.position().zxid.value, tree_.digest()});
}

}  // namespace faultline::zookeeper
