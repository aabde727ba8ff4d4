#include "core/zookeeper/server/elector.hpp"

namespace faultline::zookeeper {
namespace {

/// A server with a quorum of votes waits this long for a better one to turn up, as in Apache
/// ZooKeeper. Otherwise servers that start together would often elect two.
constexpr Duration finalize_wait = 200ms;

}  // namespace

Elector::Elector(Runtime& runtime, const ZooKeeperSettings& settings, Standing standing,
                 Handlers handlers)
    : runtime_(runtime),
      settings_(settings),
      handlers_(std::move(handlers)),
      election_(ServerId(settings.id), standing, settings.peers.size()),
      enquiries_(runtime, {finalize_wait, settings.tick_time / 2}, [this] { enquire_of_all(); }),
      conclusion_(runtime.clock(), [this] { conclude(); }) {
  enquire_of_all();
  reconsider();
}

void Elector::enquire(ServerId server) {
  const ZooKeeperPeer* peer = find_peer(settings_, server);
  if (peer == nullptr) return;
  if (!is_linked_to(server)) {
    PeerLink::Owner& owner = *this;
    links_.try_emplace(server, runtime_, runtime_.network().connect(peer->endpoint), owner,
                       election_patience(settings_));
  }
  PeerLink& link = links_.at(server);
  link.peer = server;
  link.send(Enquiry{ServerId(settings_.id)});
}

void Elector::enquire_of_all() {
  for (const ZooKeeperPeer& peer : settings_.peers) enquire(ServerId(peer.id));
  enquiries_.later();
}

void Elector::on_message(PeerLink& link, PeerMessage message) {
  const auto* status = std::get_if<PeerStatus>(&message);
  if (status == nullptr || status->server != link.peer) {
    return on_lost(link, "it is not the server that it should be");
  }
  election_.hear(*status);
  reconsider();
}

void Elector::on_lost(PeerLink& link, std::string_view reason) {
  const ServerId peer = link.peer;
  runtime_.log(LogLevel::debug, "no vote from server {}: {}", peer, reason);
  links_.erase(peer);
  election_.forget(peer);
  reconsider();
}

void Elector::reconsider() {
  handlers_.on_status(election_.status());
  const auto winner = election_.winner();
  if (std::exchange(winner_, winner) == winner) return;
  if (!winner) return conclusion_.stop();
  const bool may_be_outdone = winner == ServerId(settings_.id) && settings_.peers.size() > 1;
  conclusion_.start(may_be_outdone ? finalize_wait : Duration::zero());
}

void Elector::conclude() {
  const auto on_winner = handlers_.on_winner;
  on_winner(*winner_);
}

}  // namespace faultline::zookeeper
