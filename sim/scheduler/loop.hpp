#pragma once

#include <boost/intrusive/list.hpp>

#include <algorithm>
#include <optional>
#include <string>

#include "sim/scheduler/agenda.hpp"
#include "sim/scheduler/processor.hpp"

namespace faultline::sim {

/// Thrown through a handler by a kill that lands inside it. No std::exception, so that nothing but
/// the loop catches it.
struct Killed {};

/// One thread of a process. A handler runs in no time, but moves the loop's own time() ahead of the
/// scheduler's by what it spends. Its effects are dated by that, and the next handler waits for it.
///
/// On a shared host it needs a core first, and keeps that until it has nothing left to do or its
/// slice is over. So the longer it waits, the more it finds to do at once.
class Loop final : private RunQueue::Thread {
 public:
  /// Something that gets ready again and again, as a socket does, and queues without allocating.
  class Task : public boost::intrusive::list_base_hook<
                   boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
   public:
    virtual ~Task() = default;
    virtual void run() = 0;

   private:
    friend class Loop;
    Time ready_since_{};
  };

  /// `on_killed` is called once Killed has unwound a handler.
  Loop(Scheduler& scheduler, Processor& processor, const std::string& process,
       std::function<void()> on_killed);

  Time time() const { return std::max(busy_until_, scheduler_.now()); }
  /// Occupies the loop and a core.
  void spend(Cost cost, std::uint64_t units = 1) {
    const auto count = static_cast<std::int64_t>(units);
    const Duration cpu(processor_.prices[cost] * count / 1'000);
    processor_.work[cost] += count;
    processor_.busy += cpu;
    busy_until_ = time() + cpu;
    spent_by_handler_ += cpu;
  }
  /// Occupies the loop alone.
  void block_until(Time until) { busy_until_ = std::max(time(), until); }

  Handle after(Duration delay, Callback<> callback);
  /// Takes a callback that another loop or a device hands over at `sent`.
  Handle post(Time sent, Callback<> callback);
  /// Runs `task` from the scheduler, once however often this is called meanwhile.
  void enqueue(Task& task);
  /// The same, but in this call if the loop is idle, which saves an event. Not for handlers.
  void run_or_enqueue(Task& task);
  /// Runs a handler in this call, whatever is waiting.
  void execute(const std::function<void()>& handler);
  bool in_handler() const { return in_handler_; }

  void set_paused(bool paused);
  /// No further handler runs. The current one goes on.
  void halt();
  /// Halts, and tells sockets and files to ignore what the process still does.
  void fence();
  bool fenced() const { return fenced_; }
  /// Destroys the callbacks that a halted loop was left with.
  void discard_callbacks() { timers_.clear(); }

 private:
  Handle schedule(Time due, Duration delay, Callback<> callback);
  void run_next();
  template <class Handler>
  void run_handler(Handler&& handler);
  void rearm();

  bool has_work();
  /// Whether it may run a handler now. If not, it is waiting for a core.
  bool take_core();
  void on_core() override;
  void begin_slice();
  void keep_or_give_back_core();

  Scheduler& scheduler_;
  Processor& processor_;
  const std::string& process_;
  std::function<void()> on_killed_;
  Agenda timers_;
  boost::intrusive::list<Task, boost::intrusive::constant_time_size<false>> ready_;
  Wakeup wakeup_;
  /// Armed for as long as it holds a shared core, but for the handlers themselves.
  Wakeup core_free_;
  std::optional<Time> slice_ends_;
  bool woken_ = false;
  Time busy_until_{};
  Duration spent_by_handler_{};
  bool in_handler_ = false;
  bool paused_ = false;
  bool halted_ = false;
  bool fenced_ = false;
};

}  // namespace faultline::sim
