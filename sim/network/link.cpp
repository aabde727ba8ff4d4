#include "sim/network/link.hpp"

#include <algorithm>

namespace faultline::sim {
namespace {

constexpr Duration loopback_latency = 10us;
constexpr std::size_t packet_payload_bytes = 1448;
constexpr std::size_t packet_header_bytes = 66;
constexpr std::uint64_t turns_a_second = 1000;

}  // namespace

Link::Link(Host& source, Host& destination, const NetworkProfile& profile, Random stream)
    : from(source),
      to(destination),
      random(stream),
      profile_(profile),
      latency_(profile.latency_between(from.rack, to.rack)),
      turn_bytes_(std::min(std::max(profile.bandwidth / turns_a_second, packet_payload_bytes),
                           (profile.socket_buffer + 3) / 4)) {}

Time Link::transmit(std::size_t bytes, Time now, Time ready) {
  bytes_sent_ += bytes;
  if (loopback()) return std::max(now, ready);
  const std::size_t packets = (bytes + packet_payload_bytes - 1) / packet_payload_bytes;
  const Duration needed = transfer_time(bytes + packets * packet_header_bytes, profile_.bandwidth);
  // Each card is booked from the moment that it is free itself. Were it to wait for the other card
  // or for a blocked sender, it would stand idle with the bytes of other connections behind it.
  from.sending.book(now, needed);
  to.receiving.book(now, needed);
  return std::max({from.sending.until, to.receiving.until, ready + needed});
}

Duration Link::draw_latency() {
  if (loopback()) return loopback_latency;
  return latency_ + faults.latency + random.between(Duration::zero(), profile_.jitter);
}

bool Link::draw_delivery() {
  if (faults.partitions > 0 || !to.powered) return false;
  return std::none_of(faults.losses.begin(), faults.losses.end(),
                      [&](double probability) { return random.chance(probability); });
}

}  // namespace faultline::sim
