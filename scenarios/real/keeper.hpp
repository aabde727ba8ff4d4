#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "core/host/descriptor.hpp"

namespace faultline::scenario {

/// A small process that starts one server again and again. It is forked before the harness has
/// threads, so each life can be a plain fork that finds the scenario in its memory. When the
/// harness ends, in whatever way, the keeper kills the server and removes its directory.
class Keeper {
 public:
  enum class Order : char { start, stop, kill, pause, resume, wipe };

  /// `serve` is one life of the server, which posts its Bulletins on the channel that it is given.
  /// The last keeper of a run removes the parent of `directory` too.
  Keeper(const std::string& name, const std::string& directory,
         const std::function<void(int channel)>& serve);
  Keeper(const Keeper&) = delete;
  /// Waits until all is cleaned up.
  ~Keeper();

  /// Orders are carried out in turn. One that needs a running server does nothing without one.
  void tell(Order order) const;
  /// Where the bulletins arrive.
  int channel() const { return channel_.number(); }

 private:
  host::Descriptor channel_;
  pid_t pid_ = 0;
};

}  // namespace faultline::scenario
