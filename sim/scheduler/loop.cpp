#include "sim/scheduler/loop.hpp"

#include "sim/failure.hpp"

namespace faultline::sim {

Loop::Loop(Scheduler& scheduler, Processor& processor, const std::string& process,
           std::function<void()> on_killed)
    : scheduler_(scheduler),
      processor_(processor),
      process_(process),
      on_killed_(std::move(on_killed)),
      wakeup_(scheduler, [this] { run_next(); }),
      core_free_(scheduler, [this] { keep_or_give_back_core(); }) {}

template <class Handler>
void Loop::run_handler(Handler&& handler) {
  // Waiting for a core is more time spent, which serves a machine's loops first come, first served.
  Time& core = *std::ranges::min_element(processor_.cores);
  block_until(core);
  spent_by_handler_ = {};
  if (std::exchange(woken_, false)) spend(Cost::wake_up);
  const Time began = time() - spent_by_handler_;
  in_handler_ = true;
  scheduler_.attribute_to(process_);
  try {
    handler();
  } catch (const Killed&) {
    in_handler_ = false;
    if (slice_ends_) core_free_.arm(began);
    return on_killed_();
  } catch (const RunFailure&) {
    throw;
  } catch (const AssertionFailure& failure) {
    throw RunFailure(RunFailure::Kind::assertion, process_, failure.what());
  }
  in_handler_ = false;
  core = std::max(core, scheduler_.now()) + spent_by_handler_;
  if (slice_ends_) core_free_.arm(began + spent_by_handler_);
  rearm();
}

Handle Loop::after(Duration delay, Callback<> callback) {
  return schedule(time() + delay, delay, std::move(callback));
}

Handle Loop::post(Time sent, Callback<> callback) {
  return schedule(sent, Duration::zero(), std::move(callback));
}

Handle Loop::schedule(Time due, Duration delay, Callback<> callback) {
  if (halted_) return {};
  Handle handle = timers_.add(due, scheduler_.chain_after(delay), std::move(callback));
  rearm();
  return handle;
}

void Loop::enqueue(Task& task) {
  if (halted_ || task.is_linked()) return;
  task.ready_since_ = scheduler_.now();
  ready_.push_back(task);
  rearm();
}

void Loop::run_or_enqueue(Task& task) {
  const bool idle = !paused_ && !halted_ && busy_until_ <= scheduler_.now() && ready_.empty();
  if (!idle || !take_core()) return enqueue(task);
  run_handler([&] { task.run(); });
}

void Loop::execute(const std::function<void()>& handler) {
  if (!halted_) run_handler(handler);
}

void Loop::set_paused(bool paused) {
  paused_ = paused;
  rearm();
}

void Loop::halt() {
  halted_ = true;
  ready_.clear();
  wakeup_.disarm();
}

void Loop::fence() {
  halt();
  fenced_ = true;
}

void Loop::run_next() {
  if (!has_work()) return rearm();
  if (!take_core()) return;
  if (!ready_.empty() && ready_.front().ready_since_ < timers_.next_time()) {
    Task& task = ready_.front();
    ready_.pop_front();
    run_handler([&] { task.run(); });
  } else {
    Agenda::Item timer = timers_.take_next();
    scheduler_.continue_chain(timer.chain, process_);
    run_handler(timer.callback);
  }
}

void Loop::rearm() {
  if (in_handler_ || halted_) return;
  const Time next = ready_.empty() ? timers_.next_time() : scheduler_.now();
  if (paused_ || next == Agenda::never) return wakeup_.disarm();
  wakeup_.arm(std::max(next, busy_until_));
}

bool Loop::has_work() {
  const Time now = scheduler_.now();
  return !paused_ && !halted_ && busy_until_ <= now &&
         (!ready_.empty() || timers_.next_time() <= now);
}

bool Loop::take_core() {
  if (processor_.shared == nullptr || slice_ends_) return true;
  if (!processor_.shared->take_or_wait(*this)) return false;
  block_until(scheduler_.now() + processor_.shared->host().wake_up);
  begin_slice();
  return true;
}

void Loop::on_core() {
  begin_slice();
  core_free_.arm(scheduler_.now());
}

void Loop::begin_slice() {
  slice_ends_ = time() + processor_.shared->host().time_slice;
  woken_ = true;
}

void Loop::keep_or_give_back_core() {
  const bool may_go_on = scheduler_.now() < slice_ends_ || !processor_.shared->contended();
  if (may_go_on && has_work()) return run_next();
  slice_ends_.reset();
  processor_.shared->give_back();
}

}  // namespace faultline::sim
