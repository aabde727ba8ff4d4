#include "core/host/worker.hpp"

namespace faultline::host {

Worker::~Worker() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

Handle Worker::run(Job job, Callback<std::error_code> done) {
  {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  changed_.notify_one();
  if (!thread_.joinable()) {
    thread_ = std::thread([this] {
      while (const Job next = next_job()) reactor_.post([this, error = next()] { report(error); });
    });
  }
  return waiting_.emplace_back(std::move(done)).handle();
}

Worker::Job Worker::next_job() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return stopping_ || !jobs_.empty(); });
  if (jobs_.empty()) return {};
  Job job = std::move(jobs_.front());
  jobs_.pop_front();
  return job;
}

void Worker::report(std::error_code error) {
  Callback<std::error_code> done = std::move(waiting_.front());
  waiting_.pop_front();
  done(error);
}

}  // namespace faultline::host
