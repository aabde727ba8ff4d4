#include "core/zookeeper/server/peer_messages.hpp"

#include <boost/mp11/algorithm.hpp>

namespace faultline::zookeeper {
namespace {

constexpr std::int16_t peer_protocol_version = 1;

}  // namespace

Payload encode_peer_message(const PeerMessage& message) {
  const auto type = static_cast<std::uint8_t>(message.index());
  return std::visit([&](const auto& body) { return frame_of(peer_protocol_version, type, body); },
                    message);
}

std::optional<PeerMessage> decode_peer_message(Payload frame) {
  constexpr std::size_t types = std::variant_size_v<PeerMessage>;
  wire::Decoder in(std::move(frame), jute);
  std::int16_t version = 0;
  std::uint8_t type = 0;
  in(version, type);
  if (version != peer_protocol_version || type >= types) return std::nullopt;
  PeerMessage message;
  boost::mp11::mp_with_index<types>(
      type, [&](auto index) { in(message.emplace<decltype(index)::value>()); });
  if (!in.ok()) return std::nullopt;
  return message;
}

}  // namespace faultline::zookeeper
