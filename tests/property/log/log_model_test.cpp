#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <tuple>

#include "tests/support/log_node.hpp"

namespace faultline::log {
namespace {

using wire::ErrorCode;
using wire::RecordBatch;

/// What to do, and two numbers that it may use as it likes.
using Step = std::tuple<int, int, int>;

/// Drives a log, and keeps beside it the batches that it should hold.
class LogAgainstModel {
 public:
  explicit LogAgainstModel(std::uint64_t seed)
      : node_({.segment_bytes = seed % 2 == 0 ? 3'000 : 20'000,
               .index_interval_bytes = 300,
               .retention_bytes = 4'000,
               .flush_messages = seed % 3 == 0 ? 1 : INT64_MAX},
              seed) {
    node_.settings.log_flush_offset_checkpoint_interval = 5ms;
    node_.reopen();
    node_.on_event = [this](const Event& event) { mirror(event); };
  }

  void take(const Step& step) {
    const auto [kind, a, b] = step;
    const auto now = [&](auto action) { node_.execute(action); };
    switch (kind) {
      case 0: now([&, n = a] { log().truncate_to(some_offset(n)); }); break;
      case 1: now([&, n = a] { log().raise_start(some_offset(n)); }); break;
      case 2: now([&, n = a] { log().enforce_retention(some_offset(n) + 5); }); break;
      case 3:
        if (b % 3 == 0) now([&, n = a] { restart_at(some_offset(n) + n % 2 * 9); });
        break;
      case 4: now([&] { log().begin_epoch(epoch_ = epoch_.next()); }); break;
      case 5: now([&] { log().flush([] {}).detach(); }); break;
      case 6: node_.process().kill_at_disk_call(1 + a % 12); break;
      case 7:
        if (a % 2 == 0) node_.process().kill();
        break;
      case 8: lose_power(); break;
      case 9:
        if (a % 2 == 0) stop_cleanly();
        break;
      case 10:
      case 11:
      case 12: node_.run_for(a * (b % 4 == 0 ? 30us : 3us)); break;
      default: now([&, n = a, m = b] { append(n, m); });
    }
    if (!node_.process().running()) {
      if (b % 2 == 0) lose_power();
      recover(a);
    }
    if (log().writable()) forget_what_was_truncated();
  }

  void check_everything() {
    node_.flush();
    if (!node_.process().running()) recover(0);
    forget_what_was_truncated();
    check_batches();
    check_timestamps();
    check_producers();
    RC_ASSERT(node_.errors.empty());
  }

 private:
  Log& log() { return node_.log(); }

  Offset some_offset(int number) {
    const std::int64_t back =
        number % 4 == 0 ? number % (log().end_offset().value + 1) : number % 7;
    return std::max(log().end_offset() - back, Offset(0));
  }

  void mirror(const Event& event) {
    event.match(
        [&](const event::Appended& appended) {
          written_.insert_or_assign(appended.first, RecordBatch(appended.batch));
        },
        [&](const event::Truncated& truncated) {
          restarting_ |= truncated.new_end < start_;
          end_ = truncated.new_end;
        },
        [&](const event::LogStartMoved& moved) { start_ = moved.start; });
  }

  void restart_at(Offset offset) {
    restarting_ |= offset != log().start_offset() || offset != log().end_offset();
    log().restart_at(offset);
    end_ = offset;
  }

  /// Until a truncation is durable, a crash may bring back what it dropped.
  void forget_what_was_truncated() {
    written_.erase(written_.lower_bound(end_), written_.end());
    if (std::exchange(restarting_, false)) written_.clear();
    RC_ASSERT(log().start_offset().value == start_.value);
    RC_ASSERT(log().end_offset().value == end_.value);
  }

  /// Newest first, and of one epoch.
  std::vector<RecordBatch> last_batches_of(ProducerId id) const {
    std::vector<RecordBatch> last;
    for (auto entry = written_.rbegin(); entry != written_.rend() && last.size() < 5; ++entry) {
      const wire::ProducerStamp stamp = entry->second.producer();
      if (stamp.id != id) continue;
      if (!last.empty() && stamp.epoch != last[0].producer().epoch) break;
      last.push_back(entry->second);
    }
    return last;
  }

  wire::ProducerStamp next_stamp(ProducerId id, bool new_epoch) const {
    const auto last = last_batches_of(id);
    if (last.empty()) return {id, ProducerEpoch(0), 0};
    if (new_epoch) return {id, last[0].producer().epoch.next(), 0};
    return {id, last[0].producer().epoch, last[0].last_sequence() + 1};
  }

  void append(int a, int b) {
    // Batches of 512 bytes end where sectors do, so that old and new ones could be spliced.
    const std::size_t size = a % 2 == 0 ? 442 : a % 700;
    const std::vector<std::string> values(a % 2 == 0 ? 1 : 1 + b % 3,
                                          std::string(size, static_cast<char>(++appends_)));
    const RecordBatch batch =
        node_.batch_of(values, next_stamp(ProducerId(b % 3), a % 23 == 0), node_.now() - b * 1ms);
    const bool writable = log().writable();
    if (b % 2 == 0) {
      const auto appended = log().append_as_leader(batch.bytes(), epoch_);
      RC_ASSERT(static_cast<bool>(appended) == writable);
      if (writable) RC_ASSERT(appended->first == end_ && !appended->duplicate);
    } else {
      const RecordBatch copy = batch.placed(end_, epoch_, {}, batch.max_timestamp());
      RC_ASSERT((log().append_as_follower(copy.bytes()) == ErrorCode::none) == writable);
    }
    if (writable) end_ = end_ + batch.record_count();
  }

  void lose_power() {
    end_ = std::min(end_, log().flushed_offset());
    node_.machine().lose_power();
  }

  void stop_cleanly() {
    node_.close(BrokerEpoch(appends_));
    if (!node_.process().running()) return;
    node_.lose_power_and_restart();
    node_.reopen();
    RC_ASSERT(node_.store->clean_shutdown_epoch().value == appends_);
    check_everything();
  }

  /// Crashes again on the way, as often as `luck` says.
  void recover(int luck) {
    for (; luck % 3 == 1; luck /= 3) {
      node_.process().start();
      node_.process().kill_at_disk_call(1 + luck % 17);
      node_.execute([&] { node_.open(); });
      if (node_.process().running()) {
        node_.wait([&](Callback<> done) { return node_.store->start(std::move(done)); });
      }
      node_.process().kill();
    }
    node_.process().start();
    node_.reopen();
    if (!std::exchange(restarting_, false)) {
      RC_ASSERT(log().end_offset().value >= end_.value);
      RC_ASSERT(log().start_offset().value <= start_.value);
    }
    start_ = log().start_offset();
    end_ = log().end_offset();
    epoch_ = epoch_.next();
    check_everything();
  }

  void check_batches() {
    for (const RecordBatch& batch : node_.batches()) {
      const auto expected = written_.find(batch.base_offset());
      const bool same = expected != written_.end() && expected->second.bytes() == batch.bytes();
      RC_ASSERT(same);
      const Offset last = batch.last_offset();
      RC_ASSERT(log().epoch_at(last).value == batch.leader_epoch().value);
      const bool found_alone = *log().share({last, end_, 1}) == Payload(batch.bytes());
      RC_ASSERT(found_alone);
    }
  }

  void check_timestamps() {
    WallTime newest = wire::no_timestamp;
    Offset first_newest;
    for (const RecordBatch& batch : node_.batches()) {
      if (batch.max_timestamp() <= newest) continue;
      first_newest = std::max(batch.base_offset(), start_);
      RC_ASSERT(log().offset_for_time(newest + 1ms)->offset.value == first_newest.value);
      newest = batch.max_timestamp();
    }
    RC_ASSERT(log().offset_of_max_timestamp()->offset.value == first_newest.value);
  }

  void check_producers() {
    for (const ProducerId id : {ProducerId(0), ProducerId(1), ProducerId(2)}) {
      for (const RecordBatch& batch : last_batches_of(id)) {
        if (batch.base_offset() < start_) break;
        const RecordBatch retry = batch.placed(Offset(0), {}, {}, batch.max_timestamp());
        const auto again = log().append_as_leader(retry.bytes(), epoch_);
        const bool recognised = again && again->duplicate && again->first == batch.base_offset();
        RC_ASSERT(recognised);
      }
    }
  }

  LogNode node_;
  std::map<Offset, RecordBatch> written_;
  Offset start_{0};
  /// After a crash, the least that the end may be.
  Offset end_{0};
  bool restarting_ = false;
  LeaderEpoch epoch_{0};
  int appends_ = 0;
};

RC_GTEST_PROP(LogModel, KeepsAPrefixWithAllThatWasFlushedThroughKillsAndPowerLosses, ()) {
  const auto below = [](int limit) { return rc::gen::resize(100, rc::gen::inRange(0, limit)); };
  LogAgainstModel log(*below(1 << 30));
  const auto steps = *rc::gen::scale(3.0, rc::gen::container<std::vector<Step>>(
                                              rc::gen::tuple(below(28), below(1000), below(1000))));
  for (const Step& step : steps) log.take(step);
  log.check_everything();
}

}  // namespace
}  // namespace faultline::log
