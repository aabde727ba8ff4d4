#pragma once

#include <boost/intrusive/list.hpp>

#include <algorithm>
#include <string>
#include <vector>

#include "sim/scheduler/agenda.hpp"

namespace faultline::sim {

/// When each core of a machine is next free.
using Cores = std::vector<Time>;

/// Thrown through a handler by a kill that lands inside it. No std::exception, so that nothing but
/// the loop catches it.
struct Killed {};

/// One thread of a process. A handler runs in no time, but moves the loop's own time() ahead of the
/// scheduler's by what it spends. Its effects are dated by that, and the next handler waits for it.
class Loop {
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
  Loop(Scheduler& scheduler, Cores& cores, const std::string& process,
       std::function<void()> on_killed);

  Time time() const { return std::max(busy_until_, scheduler_.now()); }
  /// Occupies the loop and a core.
  void spend(Duration cpu) {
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

  Scheduler& scheduler_;
  Cores& cores_;
  const std::string& process_;
  std::function<void()> on_killed_;
  Agenda timers_;
  boost::intrusive::list<Task, boost::intrusive::constant_time_size<false>> ready_;
  Wakeup wakeup_;
  Time busy_until_{};
  Duration spent_by_handler_{};
  bool in_handler_ = false;
  bool paused_ = false;
  bool halted_ = false;
  bool fenced_ = false;
};

}  // namespace faultline::sim
