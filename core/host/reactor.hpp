#pragma once

#include <deque>
#include <memory>

#include "core/host/descriptor.hpp"
#include "core/runtime/callback.hpp"
#include "core/runtime/result.hpp"
#include "core/runtime/time.hpp"

namespace faultline::host {

/// Waits for descriptors, signals and other threads. This is all that sees Asio. It runs no
/// callback itself: it lines them up in ready(), so that the loop can end between any two.
class Reactor {
 public:
  /// A descriptor that can be waited for. Dropping it closes the descriptor.
  class Watch {
   public:
    virtual ~Watch() = default;
    virtual int number() = 0;
    /// An error or a hang-up counts as ready.
    virtual Handle when_readable(Callback<> ready) = 0;
    virtual Handle when_writable(Callback<> ready) = 0;
  };

  Reactor();
  ~Reactor();

  Result<std::unique_ptr<Watch>> watch(Descriptor descriptor);
  /// Takes SIGTERM and SIGINT over from their default action, and waits for the next.
  void when_told_to_stop(Callback<> told);
  /// Goes on from there, and waits for SIGINT alone.
  void when_interrupted(Callback<> told);
  /// From any thread, for a task that has no Handle.
  void post(Callback<> task);

  /// Blocks until something may be ready, and no longer than until `deadline`.
  void wait_until(Instant deadline);
  /// Collects what is ready now.
  void poll();
  std::deque<Callback<>>& ready();

 private:
  struct State;
  class AsioWatch;
  std::unique_ptr<State> state_;
};

}  // namespace faultline::host
