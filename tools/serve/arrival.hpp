#pragma once

#include <cstdint>

#include "core/runtime/bytes.hpp"
#include "core/runtime/ids.hpp"
#include "core/runtime/time.hpp"

namespace faultline::serve {

/// Both count from 1: the connections of outside clients, and the faults that were ordered.
using LineId = std::uint64_t;
using OrderId = std::uint64_t;

/// Something that comes to a served cluster from outside. These and the Terms decide its run.
/// Recordings store them, so the fields and the kinds' numbers are part of that format.
struct Arrival {
  enum class Kind : std::uint8_t {
    // `subject` is a line.
    connect = 0,  ///< to `broker`
    bytes = 1,
    hang_up = 2,
    stall = 3,  ///< the client takes no more bytes for now
    resume = 4,

    fault = 5,       ///< `data` is its JSON
    withdrawal = 6,  ///< of the fault `subject`
    healing = 7,     ///< of all faults
    operation = 8,   ///< `data` is its JSON

    end = 9,    ///< `data` says how the user's command failed, if it did
    seal = 10,  ///< ends a recording; `subject` is the run's trace hash
  };

  Kind kind = Kind::bytes;
  std::uint64_t subject = 0;
  BrokerId broker;
  Bytes data;

  /// The stamp that it gets on the way in: since time 0, and how many events came before it.
  Duration at{};
  std::uint64_t events = 0;

  static void fields(auto& self, auto& io) {
    io(self.kind, self.at, self.events, self.subject, self.broker, self.data);
  }
};

}  // namespace faultline::serve
