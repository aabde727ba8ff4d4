#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <tuple>

#include "tests/support/keyed_log.hpp"

namespace faultline::log {
namespace {

constexpr int transactional_producers = 3;

/// Every batch that was appended, and what follows from them.
class History {
 public:
  enum class Fate : std::uint8_t { committed, aborted, undecided };
  struct Entry {
    std::string record;
    Fate fate;

    std::string key() const { return record.substr(0, record.find('=')); }
    bool tombstone() const { return record.ends_with('='); }
  };

  void add(const wire::RecordBatch& batch) {
    batches_.insert_or_assign(batch.base_offset(), batch);
  }
  void drop_from(Offset end) {
    std::erase_if(batches_, [&](const auto& entry) { return entry.second.end_offset() > end; });
  }
  const std::map<Offset, wire::RecordBatch>& batches() const { return batches_; }

  std::map<Offset, Entry> entries(Offset end) const {
    std::map<Offset, Entry> all;
    std::map<ProducerId, Fate> next_marker;
    for (auto at = std::reverse_iterator(batches_.lower_bound(end)); at != batches_.rend(); ++at) {
      const wire::RecordBatch& batch = at->second;
      Fate& ending = next_marker.try_emplace(batch.producer().id, Fate::undecided).first->second;
      if (const auto marker = wire::parse_marker(batch)) {
        ending = marker->committed ? Fate::committed : Fate::aborted;
        continue;
      }
      wire::RecordReader records(batch);
      while (const auto record = records.next()) {
        all[record->offset] = {KeyedLog::spell(*record),
                               batch.transactional() ? ending : Fate::committed};
      }
    }
    return all;
  }

  /// The records that compaction may drop from a log that ends at `end`. A transaction holds it
  /// back only with a record that the log cannot have lost: one from `start` on, and not in `gone`.
  std::set<Offset> droppable(Offset start, Offset end, const std::set<Offset>& gone) const {
    std::set<Offset> offsets;
    std::map<std::string, Offset> latest;
    for (const auto& [offset, entry] : entries(end)) {
      if (entry.fate == Fate::undecided && offset >= start && !gone.contains(offset)) break;
      if (entry.fate == Fate::aborted || entry.tombstone()) offsets.insert(offset);
      if (entry.fate == Fate::committed) offsets.insert(std::exchange(latest[entry.key()], offset));
    }
    return offsets;
  }

 private:
  std::map<Offset, wire::RecordBatch> batches_;
};

using Fate = History::Fate;

/// Drives a compacted log with transactions, and a follower that looks in now and then.
class CompactedLogAgainstModel {
 public:
  explicit CompactedLogAgainstModel(std::uint64_t seed)
      : node_({.segment_bytes = seed % 2 == 0 ? 400 : 1'500,
               .index_interval_bytes = 150,
               .cleanup_policy =
                   seed % 5 == 0 ? CleanupPolicy::compact_and_delete : CleanupPolicy::compact,
               .retention_bytes = 1'500,
               .delete_retention = seed % 3 * 10ms,
               .min_cleanable_dirty_ratio = 0.1},
              seed) {
    node_.settings.log_flush_offset_checkpoint_interval = seed % 7 < 4 ? 5ms : 60'000ms;
    node_.settings.log_cleaner_backoff = 1ms;
    node_.settings.log_cleaner_io_buffer_size = seed % 11 < 6 ? 200 : 5'000;
    node_.settings.log_cleaner_dedupe_buffer_size = seed % 13 < 3 ? 100 : 10'000;
    node_.restart();
    node_.on_event = [this](const Event& event) { mirror(event); };
  }

  void take(int kind, int a, int b) {
    const auto now = [&](auto action) { node_.execute(action); };
    switch (kind) {
      case 0: now([&] { truncate(a, b % 4 == 0); }); break;
      case 1:
        if (b % 4 == 0) now([&] { log().raise_start(watermark() - a % 30); });
        break;
      case 2: now([&] { log().enforce_retention(watermark()); }); break;
      case 3: node_.epoch = node_.epoch.next(); break;
      case 4:
      case 5: node_.process().kill_at_disk_call(1 + a % 60); break;
      case 6: crash(a); break;
      case 7: follow(a); break;
      case 8:
      case 9:
      case 10:
        log().remember_high_watermark(std::max(watermark(), log().end_offset() - a % 4));
        break;
      case 11:
      case 12:
      case 13:
      case 14: node_.run_for(a * (b % 3 == 0 ? 100us : 8us)); break;
      case 15:
      case 16:
      case 17:
      case 18: now([&] { end_transaction(a % transactional_producers, b); }); break;
      default: now([&] { append(a, b); });
    }
    if (!node_.process().running()) recover(a, b);
    if (log().writable()) forget_what_was_truncated();
  }

  /// With time and no more faults, one record is left of each key that has a value.
  void check_that_it_converges() {
    node_.process().kill();
    node_.settings.topic_defaults.max_compaction_lag = 1ms;
    recover(0, 1);
    for (int id = 0; id < transactional_producers; ++id) end_transaction(id, id);
    node_.write({"last=1"});
    log().remember_high_watermark(log().end_offset());
    node_.run_for(30s);
    check_everything();

    std::set<std::string> keys;
    const auto entries = history_.entries(log().end_offset());
    for (const auto& [offset, record] : node_.records()) {
      const History::Entry& entry = entries.at(offset);
      RC_ASSERT(entry.fate == Fate::committed && !entry.tombstone());
      RC_ASSERT(keys.insert(entry.key()).second);
    }
    RC_ASSERT(node_.files(".cleaned").size() + node_.files(".deleted").size() == 0U);
    follow(0);
    RC_ASSERT(follower_.stable().value == log().end_offset().value);
  }

 private:
  Log& log() { return node_.log(); }
  Offset watermark() { return log().remembered_high_watermark(); }

  void mirror(const Event& event) {
    event.match(
        [&](const event::Appended& appended) { history_.add(wire::RecordBatch(appended.batch)); },
        [&](const event::Truncated& truncated) {
          restarting_ |= truncated.new_end < log().start_offset();
          least_end_ = std::min(least_end_, truncated.new_end);
        },
        [&](const event::LogStartMoved& moved) {
          highest_start_ = std::max(highest_start_, moved.start);
        });
  }

  void append(int a, int b) {
    KeyedLog::Records records;
    for (int i = 0; i <= a % 3; ++i) {
      const int key = (a / 3 + i * b) % 9;
      records.push_back((b + i) % 5 == 0 ? fmt::format("{}=", key)
                                         : fmt::format("{}={:{}}", key, ++appends_, 1 + b % 40));
    }
    const int id = b % (transactional_producers + 2);
    const wire::ProducerStamp stamp = id > transactional_producers
                                          ? wire::ProducerStamp()
                                          : node_.stamp(id, id < transactional_producers);
    const auto codec = static_cast<CompressionType>(a % 7 < 2 ? b / 5 % 5 : 0);
    const bool writable = log().writable();
    const wire::ErrorCode error = node_.write(node_.keyed_batch(records, stamp, codec));
    RC_ASSERT((error == wire::ErrorCode::none) == writable);
  }

  void end_transaction(int id, int luck) {
    const ProducerEpoch epoch = node_.stamp(id).epoch;
    node_.write(wire::Marker{ProducerId(id), luck % 5 == 0 ? epoch.next() : epoch, luck % 3 != 0});
  }

  /// Below the high watermark only as an unclean election would, which loses what it loses.
  void truncate(int back, bool unclean) {
    const Offset end = log().end_offset();
    const Offset to = std::max(end - back % 25, unclean ? log().start_offset() : committed_);
    if (to < committed_) forgiven_.merge(history_.droppable(highest_start_, end, forgiven_));
    log().truncate_to(to);
  }

  void crash(int how) {
    if (how % 3 == 0) node_.close();
    node_.process().kill();
  }

  void recover(int luck, int how) {
    if (how % 2 == 0) node_.machine().lose_power();
    for (; luck % 3 == 1; luck /= 3) {
      node_.process().start();
      node_.process().kill_at_disk_call(1 + luck % 17);
      node_.execute([&] { node_.open(); });
      if (node_.process().running()) {
        node_.wait([&](Callback<> done) { return node_.store->start(std::move(done)); });
      }
      luck % 2 == 0 ? node_.machine().lose_power() : node_.process().kill();
    }
    node_.process().start();
    node_.restart();
    if (!std::exchange(restarting_, false)) {
      RC_ASSERT(log().end_offset().value >= least_end_.value);
      RC_ASSERT(log().start_offset().value <= highest_start_.value);
    }
    node_.epoch = node_.epoch.next();
    forget_what_was_truncated();
    check_everything();
  }

  /// Until a truncation is durable, a crash may bring back what it dropped.
  void forget_what_was_truncated() {
    const Offset end = log().end_offset();
    history_.drop_from(end);
    forgiven_.erase(forgiven_.lower_bound(end), forgiven_.end());
    restarting_ = false;
    least_end_ = log().flushed_offset();
    committed_ = std::max(std::min(committed_, end), watermark());
    if (follower_.log().end_offset() > end) follower_.log().restart_at(log().start_offset());
  }

  /// However much it has missed, it shows nothing that was aborted, and has all that is live.
  void follow(int luck) {
    if (!log().writable()) return;
    const Offset limit = log().last_stable_offset(watermark());
    follower_.copy(node_, limit, luck % 2 == 0 ? 1 << 20 : 1);
    const auto entries = history_.entries(log().end_offset());
    for (const auto& [offset, record] : follower_.records(true)) {
      if (offset < log().start_offset()) continue;
      RC_ASSERT(entries.at(offset).record == record && entries.at(offset).fate == Fate::committed);
    }
    const Offset end = follower_.log().end_offset();
    const auto droppable = history_.droppable(highest_start_, log().end_offset(), forgiven_);
    const auto held = follower_.records(follower_.stable() == end);
    for (const auto& [offset, record] : node_.records(true)) {
      if (offset < follower_.log().start_offset() || offset >= end) continue;
      // A power loss can undo a swap that the follower has seen.
      RC_ASSERT(held.contains(offset) || droppable.contains(offset) || forgiven_.contains(offset));
    }
  }

  void check_everything() {
    check_records();
    check_transactions();
    check_batches();
    RC_ASSERT(node_.errors.empty());
  }

  void check_records() {
    const auto held = node_.records();
    const auto entries = history_.entries(log().end_offset());
    const std::set<Offset> droppable =
        history_.droppable(highest_start_, log().end_offset(), forgiven_);
    std::set<std::string> keys_with_a_value;
    for (const auto& [offset, record] : held) RC_ASSERT(entries.at(offset).record == record);
    for (const auto& [offset, entry] : entries) {
      if (offset < log().start_offset()) continue;
      if (held.contains(offset)) {
        if (entry.fate == Fate::committed) keys_with_a_value.insert(entry.key());
      } else if (!forgiven_.contains(offset)) {
        RC_ASSERT(droppable.contains(offset));
        // A record that is gone leaves no older one of its key to be taken for the latest.
        RC_ASSERT(entry.fate == Fate::aborted || !keys_with_a_value.contains(entry.key()));
      }
    }
  }

  void check_transactions() {
    const auto entries = history_.entries(log().end_offset());
    const auto visible = node_.records(true);
    const Offset stable = node_.stable();
    for (const auto& [offset, record] : node_.records()) {
      if (offset >= stable) break;
      RC_ASSERT(entries.at(offset).fate != Fate::undecided);
      RC_ASSERT(visible.contains(offset) == (entries.at(offset).fate == Fate::committed));
    }
    const auto open = std::ranges::find(entries, Fate::undecided,
                                        [](const auto& entry) { return entry.second.fate; });
    RC_ASSERT(stable.value >= (open == entries.end() ? log().end_offset() : open->first).value);
  }

  void check_batches() {
    WallTime newest = wire::no_timestamp;
    for (const auto& [base, batch] : history_.batches()) {
      if (base < log().start_offset()) continue;
      RC_ASSERT(log().epoch_at(base).value == batch.leader_epoch().value);
    }
    for (const wire::RecordBatch& batch : node_.batches()) {
      if (batch.record_count() == 0) continue;
      const wire::RecordBatch& original = history_.batches().at(batch.base_offset());
      RC_ASSERT(batch.end_offset() == original.end_offset());
      RC_ASSERT(batch.producer() == original.producer());
      RC_ASSERT(batch.compression() == original.compression());
      if (batch.base_offset() >= log().start_offset()) {
        newest = std::max(newest, batch.max_timestamp());
      }
    }
    if (newest != wire::no_timestamp)
      RC_ASSERT(log().offset_of_max_timestamp()->timestamp == newest);
  }

  KeyedLog node_;
  KeyedLog follower_{{.segment_bytes = 2'000}};
  History history_;
  /// May be missing, though what superseded them was truncated.
  std::set<Offset> forgiven_;
  /// The highest that the watermark has been, since a restart lowers it.
  Offset committed_{0};
  Offset least_end_{0};
  Offset highest_start_{0};
  bool restarting_ = false;
  int appends_ = 0;
};

RC_GTEST_PROP(CompactionModel, KeepsWhatIsLiveAndHidesWhatIsAbortedThroughKillsAndPowerLosses, ()) {
  const auto below = [](int limit) { return rc::gen::resize(100, rc::gen::inRange(0, limit)); };
  CompactedLogAgainstModel log(*below(1 << 30));
  const auto steps =
      *rc::gen::scale(4.0, rc::gen::container<std::vector<std::tuple<int, int, int>>>(
                               rc::gen::tuple(below(32), below(1000), below(1000))));
  for (const auto& [kind, a, b] : steps) log.take(kind, a, b);
  log.check_that_it_converges();
}

}  // namespace
}  // namespace faultline::log
