#include "sim/network/stream.hpp"

#include <algorithm>

namespace faultline::sim {
namespace {

/// Linux's figures: data is given up after about 15 minutes, and a SYN after two.
struct Retransmission {
  Duration first_timeout;
  int tries;
};
constexpr Retransmission data_retransmission{200ms, 15};
constexpr Retransmission handshake_retransmission{1s, 7};
constexpr Duration longest_retransmission_timeout = 120s;

/// One send in so many reaches the receiver in two parts, this far apart.
constexpr std::uint64_t split_one_in = 32;
constexpr Duration split_gap = 20us;

}  // namespace

Stream::Stream(Scheduler& scheduler, Link& link, Owner& owner)
    : scheduler_(scheduler),
      link_(link),
      owner_(owner),
      next_turn_(scheduler, [this] { owner_.on_turn(); }),
      next_arrival_(scheduler, [this] { arrive(); }) {}

void Stream::queue(Payload data) {
  if (bytes_.empty()) {
    bytes_ = std::move(data);
  } else {
    bytes_.append(std::move(data));
  }
  ++queued_messages_;
}

void Stream::transmit(std::size_t window) {
  if (scheduler_.now() >= turn_ends_) sent_this_turn_ = 0;
  const std::size_t size = std::min(queued(), link_.turn_bytes());
  if (size == 0 || in_flight_ + size > window) return;
  if (sent_this_turn_ < link_.turn_bytes()) send_turn(size);
  if (queued() > 0) next_turn_.arm(turn_ends_);
}

void Stream::send_turn(std::size_t size) {
  turn_ends_ = link_.transmit(size, scheduler_.now(), ready_);
  sent_this_turn_ += size;
  in_flight_ += size;
  Time departure = turn_ends_;
  if (size > 1 && link_.random.below(split_one_in) == 0) {
    const std::size_t first_part = 1 + link_.random.below(size - 1);
    launch({.kind = Segment::Kind::data, .size = first_part}, departure);
    size -= first_part;
    departure += split_gap;
  }
  const std::uint32_t messages = queued() == 0 ? std::exchange(queued_messages_, 0) : 0;
  launch({.kind = Segment::Kind::data, .messages = messages, .size = size}, departure);
}

void Stream::signal(Segment::Kind kind) {
  launch({.kind = kind}, std::max(scheduler_.now(), ready_));
}

void Stream::trim_queue(std::size_t size) {
  if (queued() > size) bytes_ = bytes_.take(in_flight_ + size);
}

void Stream::clear() {
  bytes_ = {};
  in_flight_ = 0;
  segments_.clear();
  retransmissions_ = 0;
  next_arrival_.disarm();
}

void Stream::launch(Segment segment, Time departure) {
  segment.arrival = departure + link_.draw_latency();
  if (segments_.empty()) next_arrival_.arm(segment.arrival);
  segments_.push_back(segment);
}

/// The link is asked once for all that is due, as one retransmission carries all that piled up.
void Stream::arrive() {
  if (link_.draw_delivery()) {
    retransmissions_ = 0;
    while (segment_due()) {
      const Segment segment = take_segment();
      owner_.on_arrival(segment, bytes_.take(segment.size));
    }
    if (!segments_.empty()) next_arrival_.arm(segments_.front().arrival);
  } else {
    retransmit();
  }
  owner_.after_arrivals();
}

void Stream::retransmit() {
  const Segment::Kind kind = segments_.front().kind;
  if (kind == Segment::Kind::reset) return clear();  // it comes last, and nobody sends it twice
  const bool handshake = kind == Segment::Kind::syn || kind == Segment::Kind::syn_ack;
  const Retransmission rule = handshake ? handshake_retransmission : data_retransmission;
  if (retransmissions_ == rule.tries) {
    clear();
    return owner_.on_timed_out();
  }
  const Duration timeout = rule.first_timeout * (1 << retransmissions_++);
  next_arrival_.arm(scheduler_.now() + std::min(timeout, longest_retransmission_timeout));
}

bool Stream::segment_due() const {
  return !segments_.empty() && segments_.front().arrival <= scheduler_.now();
}

Segment Stream::take_segment() {
  const Segment segment = segments_.front();
  segments_.pop_front();
  in_flight_ -= segment.size;
  return segment;
}

}  // namespace faultline::sim
