#include "core/zookeeper/server/peer_port.hpp"

#include <algorithm>

namespace faultline::zookeeper {

PeerPort::PeerPort(Runtime& runtime, const ZooKeeperSettings& settings, Handlers handlers)
    : runtime_(runtime),
      settings_(settings),
      handlers_(std::move(handlers)),
      status_{ServerId(settings.id)} {}

void PeerPort::accept(std::unique_ptr<Connection> connection) {
  PeerLink::Owner& owner = *this;
  links_.push_back(
      std::make_unique<PeerLink>(runtime_, std::move(connection), owner, init_limit(settings_)));
}

void PeerPort::publish(const PeerStatus& status) {
  if (std::exchange(status_, status) == status) return;
  for (const auto& link : links_) {
    if (link->peer.valid()) link->send(status_);
  }
}

void PeerPort::on_message(PeerLink& link, PeerMessage message) {
  if (const auto* enquiry = std::get_if<Enquiry>(&message)) {
    link.peer = enquiry->server;
    link.send(status_);
    return handlers_.on_enquiry(enquiry->server);
  }
  const auto* follower = std::get_if<FollowerInfo>(&message);
  if (follower == nullptr || find_peer(settings_, follower->server) == nullptr) {
    return on_lost(link, "it is not a member of this ensemble");
  }
  link.peer = follower->server;
  handlers_.on_follower(release(link), *follower);
}

void PeerPort::on_lost(PeerLink& link, std::string_view reason) {
  runtime_.log(LogLevel::debug, "dropping a connection from server {}: {}", link.peer, reason);
  release(link);
}

std::unique_ptr<PeerLink> PeerPort::release(const PeerLink& link) {
  const auto found = std::find_if(links_.begin(), links_.end(),
                                  [&](const auto& kept) { return kept.get() == &link; });
  std::unique_ptr<PeerLink> released = std::move(*found);
  links_.erase(found);
  return released;
}

}  // namespace faultline::zookeeper
