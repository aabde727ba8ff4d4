#include "core/zookeeper/server/peer_link.hpp"

namespace faultline::zookeeper {
namespace {

/// A snapshot travels as one frame.
constexpr std::size_t max_peer_frame_bytes = INT32_MAX;

}  // namespace

PeerLink::PeerLink(Runtime& runtime, std::unique_ptr<Connection> connection, Owner& owner,
                   Duration patience)
    : runtime_(runtime),
      owner_(&owner),
      patience_(patience),
      silence_(runtime.clock(),
               [this] {
                 runtime_.probe("zookeeper.peer-is-silent");
                 owner_->on_lost(*this, "it is silent");
               }),
      channel_(runtime, std::move(connection), max_peer_frame_bytes,
               {.on_frame = [this](Payload frame) { on_frame(std::move(frame)); },
                .on_closed =
                    [this](std::error_code) { owner_->on_lost(*this, "the connection closed"); }}) {
  silence_.start(patience_);
}

void PeerLink::send_encoded(Payload frame) {
  if (release_.pending()) return held_.push_back(std::move(frame));
  channel_.send(std::move(frame));
}

void PeerLink::hold(Duration delay) {
  if (delay == Duration::zero() || release_.pending()) return;
  release_ = runtime_.clock().after(delay, [this] {
    for (Payload& frame : std::exchange(held_, {})) channel_.send(std::move(frame));
  });
}

void PeerLink::set_patience(Duration patience) {
  patience_ = patience;
  silence_.start(patience_);
}

void PeerLink::on_frame(Payload frame) {
  runtime_.charge(Work::request);
  auto message = decode_peer_message(std::move(frame));
  if (!message) return owner_->on_lost(*this, "its message is malformed or of another version");
  silence_.start(patience_);
  owner_->on_message(*this, std::move(*message));
}

const ZooKeeperPeer* find_peer(const ZooKeeperSettings& settings, ServerId server) {
  for (const ZooKeeperPeer& peer : settings.peers) {
    if (peer.id == server.value && peer.id != settings.id) return &peer;
  }
  return nullptr;
}

}  // namespace faultline::zookeeper
