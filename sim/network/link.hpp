#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/runtime/network.hpp"
#include "core/runtime/random.hpp"
#include "sim/profiles.hpp"
#include "sim/scheduler/loop.hpp"

namespace faultline::sim {

/// A machine as the network sees it.
struct Host {
  struct Listening {
    Loop* loop;
    Network::Acceptor on_accept;
  };

  std::string name;
  std::string rack;
  bool powered = true;
  /// When its network card has dealt with all that it has been given, each way.
  Time sending_until{};
  Time receiving_until{};
  std::map<std::uint16_t, Listening> ports;
};

/// The path from one host to another, in that direction.
class Link {
 public:
  /// The faults in force.
  struct Faults {
    int partitions = 0;
    Duration latency{};
    std::vector<double> losses;
  };

  Link(Host& source, Host& destination, const NetworkProfile& profile, Random stream);

  /// The most that one connection sends before the others on its cards get their turn.
  std::size_t turn_bytes() const { return turn_bytes_; }
  /// Books both network cards for `bytes` that can leave at `ready`. Returns when they have left.
  Time transmit(std::size_t bytes, Time now, Time ready);
  Duration draw_latency();
  /// Whether what reaches the far end now is heard there.
  bool draw_delivery();

  Host& from;
  Host& to;
  Random random;
  Faults faults;

 private:
  bool loopback() const { return &from == &to; }

  const NetworkProfile& profile_;
  Duration latency_;
  std::size_t turn_bytes_;
};

}  // namespace faultline::sim
