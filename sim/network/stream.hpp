#pragma once

#include <deque>

#include "sim/network/link.hpp"

namespace faultline::sim {

/// What crosses a link as one piece: a control packet, or a run of data packets.
struct Segment {
  enum class Kind : std::uint8_t { syn, syn_ack, data, fin, reset };

  Kind kind;
  /// How many calls of send() are complete once this has arrived.
  std::uint32_t messages = 0;
  std::size_t size = 0;
  Time arrival{};
};

/// One direction of a TCP connection. It shares the network cards with other streams, keeps within
/// the receiver's window, and retransmits what is lost, so that segments arrive in order.
class Stream {
 public:
  /// The socket that sends.
  class Owner {
   public:
    virtual ~Owner() = default;
    /// It may call transmit() again.
    virtual void on_turn() = 0;
    virtual void on_arrival(const Segment& segment, Payload data) = 0;
    /// Ends an event in which segments arrived or were lost for good.
    virtual void after_arrivals() = 0;
    /// Retransmission has given up, and the stream is empty.
    virtual void on_timed_out() = 0;
  };

  Stream(Scheduler& scheduler, Link& link, Owner& owner);

  /// Nothing that is queued or signalled leaves before `ready`.
  void hold_until(Time ready) { ready_ = std::max(ready_, ready); }
  void queue(Payload data);
  /// Sends a turn's worth of what is queued, if that leaves at most `window` bytes in flight.
  void transmit(std::size_t window);
  /// Sends a control packet behind what is in flight.
  void signal(Segment::Kind kind);

  std::size_t queued() const { return bytes_.size() - in_flight_; }
  bool anything_in_flight() const { return !segments_.empty(); }
  /// Forgets the queued bytes after the first `size`.
  void trim_queue(std::size_t size);
  /// Forgets what is in flight too.
  void clear();

 private:
  void send_turn(std::size_t size);
  void launch(Segment segment, Time departure);
  void arrive();
  void retransmit();
  bool segment_due() const;
  Segment take_segment();

  Scheduler& scheduler_;
  Link& link_;
  Owner& owner_;
  /// Those in flight, then those that are queued.
  Payload bytes_;
  std::size_t in_flight_ = 0;
  std::deque<Segment> segments_;
  std::uint32_t queued_messages_ = 0;
  Time ready_{};
  Time turn_ends_{};
  std::size_t sent_this_turn_ = 0;
  int retransmissions_ = 0;
  Wakeup next_turn_;
  Wakeup next_arrival_;
};

}  // namespace faultline::sim
