#pragma once

#include <functional>
#include <memory>

#include "core/host/event_loop.hpp"

namespace faultline::host {

/// A further service in this process, with a loop and a thread of its own, such as the ZooKeeper
/// that a broker embeds. It hears no signals: whoever owns it stops it.
class ServiceThread {
 public:
  using Factory = std::function<std::unique_ptr<Service>(Runtime&)>;

  /// Returns once `make` has, so what the service's constructor listens on is open by then.
  /// `on_exit` runs on the service's thread when it has ended, asked to or not; to tell another
  /// loop, use EventLoop::post.
  ServiceThread(LoopOptions options, const Factory& make,
                std::function<void(const Exit&)> on_exit = {});
  /// Stops it.
  ~ServiceThread();

  /// Calls Service::stop unless the service has ended, and waits for its end.
  Exit stop();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace faultline::host
