#include <algorithm>

#include "scenarios/workload/draws.hpp"
#include "scenarios/workload/offer_schedule.hpp"
#include "scenarios/workload/transactor.hpp"

namespace faultline::scenario {
namespace {

/// So that responses get their turn while a backlog is worked off.
constexpr int most_offers_in_a_turn = 256;
/// So that a very high rate does not cost an event for each record.
constexpr Duration shortest_sleep = 50us;
/// So that a producer without a rate does not spin on records that fail at once.
constexpr Duration pause_after_failure = 100ms;

/// Offers each record when it is due. A transactional one falls behind while a transaction ends.
class ProducerApplication final : public Application {
 public:
  ProducerApplication(Runtime& runtime, const ProducerSpec& spec, Duration duration, Launch launch,
                      History& history)
      : runtime_(runtime),
        spec_(spec),
        duration_(duration),
        launch_(std::move(launch)),
        history_(history),
        writer_(runtime, spec, launch_, history, [this] { on_progress(); }),
        timer_(runtime.clock(), [this] { work(); }),
        commit_timer_(runtime.clock(), [this] { end_transaction(); }) {
    if (spec.key_skew > 0) skewed_keys_.emplace(spec.keys, spec.key_skew);
    if (!spec.transactional()) return;
    transactor_.emplace(runtime, writer_, history, [this] {
      on_progress();
      work();
    });
  }

  bool ready() const override { return ready_; }
  bool idle() const override {
    return exhausted_ && !writer_.has_open_records() && (!transactor_ || transactor_->can_begin());
  }

  void go(Duration elapsed) override {
    if (schedule_ || stopping_) return;
    schedule_.emplace(spec_, launch_.instance, duration_, runtime_.clock().now(), elapsed,
                      runtime_.random().stream("arrivals"));
    work();
  }

  void stop() override {
    if (std::exchange(stopping_, true)) return;
    exhausted_ = true;
    writer_.stop_waiting();
    const Duration patience = spec_.settings.delivery_timeout;
    if (!transactor_) {
      closing_ = writer_.producer().close(patience, [this] { exit(); });
    } else if (transactor_->initializing() || transactor_->can_begin()) {
      exit();
    } else {
      closing_ = runtime_.clock().after(patience, [this] { exit(); });
      end_transaction();
    }
  }

 private:
  void work() {
    if (!schedule_ || stopping_) return;
    for (int offers = 0; offers < most_offers_in_a_turn; ++offers) {
      blocked_ = writer_.waiting();
      if (blocked_ || !may_write() || !offer_next()) return;
    }
    timer_.start(Duration::zero());
  }

  bool may_write() {
    if (!transactor_ || transactor_->can_begin()) return true;
    if (transactor_->open() && (!commit_timer_.running() || transactor_->spoiled())) {
      end_transaction();
    }
    return transactor_->open();
  }

  /// False if the application has to wait.
  bool offer_next() {
    const Instant now = runtime_.clock().now();
    const auto due = schedule_->next_due(now);
    exhausted_ = !due;
    if (!due) return false;
    if (*due > now) {
      timer_.start_at(std::max(*due, now + shortest_sleep));
      return false;
    }
    if (transactor_ && !transactor_->open()) {
      if (!transactor_->begin()) return false;
      commit_timer_.start(spec_.commit_every);
    }
    schedule_->advance();
    const KeyNumber key = draw_key();
    const RecordId id = history_.sent(writer_.life(), key, now - *due);
    if (writer_.write(id, key, *due) || spec_.records_per_s) return true;
    timer_.start(pause_after_failure);
    return false;
  }

  KeyNumber draw_key() {
    if (spec_.keys == 0) return {};
    if (skewed_keys_) return KeyNumber((*skewed_keys_)(runtime_.random()));
    return KeyNumber(static_cast<std::int32_t>(runtime_.random().below(spec_.keys)));
  }

  void end_transaction() {
    if (!transactor_->open() || writer_.waiting()) return;
    const auto go_on = [this](bool /*committed*/) { stopping_ ? exit() : work(); };
    const bool aborts = spec_.aborts > 0 && runtime_.random().chance(spec_.aborts);
    aborts ? transactor_->abort_on_purpose(go_on) : transactor_->commit(go_on);
  }

  void on_progress() {
    if (blocked_) work();
    if (ready_ || !writer_.prepared() || (transactor_ && transactor_->initializing())) return;
    ready_ = true;
    if (launch_.on_ready) launch_.on_ready();
  }

  void exit() { runtime_.exit(ExitStatus::clean, "closed"); }

  Runtime& runtime_;
  const ProducerSpec& spec_;
  Duration duration_;
  Launch launch_;
  History& history_;
  RecordWriter writer_;
  std::optional<Transactor> transactor_;

  std::optional<OfferSchedule> schedule_;
  std::optional<Zipf> skewed_keys_;
  Timer timer_;
  Timer commit_timer_;
  bool ready_ = false;
  /// It last stopped working because the writer was waiting.
  bool blocked_ = false;
  bool exhausted_ = false;
  bool stopping_ = false;
  Handle closing_;
};

}  // namespace

std::unique_ptr<Application> start_producer(Runtime& runtime, const ProducerSpec& spec,
                                            Duration duration, Launch launch, History& history) {
  return std::make_unique<ProducerApplication>(runtime, spec, duration, std::move(launch), history);
}

}  // namespace faultline::scenario
