#include "core/host/service_thread.hpp"

#include <thread>

namespace faultline::host {

struct ServiceThread::Parts {
  explicit Parts(LoopOptions options) : loop(std::move(options)) {}

  EventLoop loop;
  std::unique_ptr<Service> service;
  Exit exit;
  std::thread thread;
};

ServiceThread::ServiceThread(LoopOptions options, const Factory& make,
                             std::function<void(const Exit&)> on_exit)
    : parts_(std::make_unique<Parts>(std::move(options))) {
  parts_->service = make(parts_->loop.runtime());
  parts_->thread = std::thread([&parts = *parts_, report = std::move(on_exit)] {
    parts.exit = parts.loop.run();
    parts.service.reset();
    if (report) report(parts.exit);
  });
}

ServiceThread::~ServiceThread() { stop(); }

Exit ServiceThread::stop() {
  if (parts_->thread.joinable()) {
    parts_->loop.post([&parts = *parts_] { parts.service->stop(); });
    parts_->thread.join();
  }
  return parts_->exit;
}

}  // namespace faultline::host
