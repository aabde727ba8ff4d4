#pragma once

#include <boost/intrusive/list.hpp>

#include <vector>

#include "sim/profiles.hpp"
#include "sim/scheduler/scheduler.hpp"

namespace faultline::sim {

/// The cores of a host that has more threads than cores. Threads wait for them in order.
class RunQueue {
 public:
  class Thread : public boost::intrusive::list_base_hook<
                     boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
   public:
    virtual ~Thread() = default;
    /// The wait is over. The thread has to give the core back.
    virtual void on_core() = 0;
  };

  explicit RunQueue(const SharedHost& host) : host_(host), idle_(host.cores) {}

  const SharedHost& host() const { return host_; }
  bool contended() const { return !waiting_.empty(); }

  /// Takes an idle core. If there is none, `thread` waits.
  bool take_or_wait(Thread& thread) {
    if (idle_ == 0 && !thread.is_linked()) waiting_.push_back(thread);
    if (idle_ == 0) return false;
    --idle_;
    return true;
  }

  void give_back() {
    if (waiting_.empty()) {
      ++idle_;
      return;
    }
    Thread& next = waiting_.front();
    waiting_.pop_front();
    next.on_core();
  }

 private:
  SharedHost host_;
  int idle_;
  boost::intrusive::list<Thread, boost::intrusive::constant_time_size<false>> waiting_;
};

/// A machine's CPU.
struct Processor {
  Prices prices;
  /// When each of its own cores is next free.
  std::vector<Time> cores;
  /// The host's cores, if the machine is a guest.
  RunQueue* shared = nullptr;

  ByCost work;
  Duration busy{};
};

}  // namespace faultline::sim
