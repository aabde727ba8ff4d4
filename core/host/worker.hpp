#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "core/host/reactor.hpp"

namespace faultline::host {

/// A thread that makes blocking calls for a loop, one at a time and in order. It starts with its
/// first job.
class Worker {
 public:
  using Job = std::function<std::error_code()>;

  explicit Worker(Reactor& reactor) : reactor_(reactor) {}
  /// Finishes the jobs that it has. The loop must not run again.
  ~Worker();

  /// `job` runs on the thread, even if the handle is dropped, and `done` on the loop.
  Handle run(Job job, Callback<std::error_code> done);

 private:
  /// Empty once it is time to stop.
  Job next_job();
  void report(std::error_code error);

  Reactor& reactor_;
  /// These stay with the loop, since a Callback and its Handle are not safe across threads.
  std::deque<Callback<std::error_code>> waiting_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace faultline::host
