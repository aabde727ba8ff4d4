#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/runtime/network.hpp"
#include "core/runtime/random.hpp"
#include "sim/profiles.hpp"
#include "sim/scheduler/loop.hpp"

namespace faultline::sim {

/// A network card, in one direction.
struct Card {
  /// When it has dealt with all that it has been given.
  Time until{};
  Duration booked{};

  void book(Time now, Duration needed) {
    until = std::max(until, now) + needed;
    booked += needed;
  }
  Duration busy_by(Time now) const { return booked - (std::max(until, now) - now); }
};

/// A machine as the network sees it.
struct Host {
  struct Listening {
    Loop* loop;
    Network::Acceptor on_accept;
  };

  std::string name;
  std::string rack;
  bool powered = true;
  Card sending;
  Card receiving;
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
  /// All that has been sent along it, without the packets' headers.
  std::uint64_t bytes_sent() const { return bytes_sent_; }

  Host& from;
  Host& to;
  Random random;
  Faults faults;

 private:
  bool loopback() const { return &from == &to; }

  const NetworkProfile& profile_;
  Duration latency_;
  std::size_t turn_bytes_;
  std::uint64_t bytes_sent_ = 0;
};

}  // namespace faultline::sim
