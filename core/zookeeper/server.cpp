#include "core/zookeeper/server.hpp"

#include "core/zookeeper/server/client_port.hpp"
#include "core/zookeeper/server/elector.hpp"
#include "core/zookeeper/server/follower.hpp"
#include "core/zookeeper/server/leader.hpp"
#include "core/zookeeper/server/peer_port.hpp"

namespace faultline::zookeeper {

/// Goes round and round: waits for its disk, looks for a leader, and leads or follows until that
/// fails.
class Server::Member {
 public:
  Member(Runtime& runtime, ZooKeeperSettings settings)
      : runtime_(runtime),
        settings_(std::move(settings)),
        database_(runtime, settings_),
        client_port_(runtime.clock(), {.status = [this] { return status(); },
                                       .on_client =
                                           [this](std::unique_ptr<Connection> client) {
                                             if (Role* current = role())
                                               current->accept_client(std::move(client));
                                           }}),
        peer_port_(runtime, settings_,
                   {.on_enquiry = [this](ServerId server) { on_enquiry(server); },
                    .on_follower =
                        [this](std::unique_ptr<PeerLink> link, const FollowerInfo& info) {
                          if (leader_) leader_->add_follower(std::move(link), info);
                        }}) {
    if (const auto problem = start()) runtime_.exit(ExitStatus::failed, *problem);
  }

  void stop() { runtime_.exit(ExitStatus::clean, "stopped"); }

  /// None unless it is serving.
  std::optional<ServerStatus> status() {
    if (role() == nullptr || !role()->serving()) return std::nullopt;
    const std::string_view in_ensemble = leader_ ? "leader" : "follower";
    return ServerStatus{.mode = settings_.peers.size() > 1 ? in_ensemble : "standalone",
                        .zxid = database_.tree().position().zxid,
                        .node_count = database_.tree().node_count()};
  }

  std::uint16_t client_port() const { return listeners_.empty() ? 0 : listeners_.front()->port(); }

 private:
  Role* role() {
    if (leader_) return &*leader_;
    return follower_ ? &*follower_ : nullptr;
  }

  std::optional<std::string> start() {
    // Listening comes first, so that a second copy of a running server leaves its files alone.
    auto problem = listen(settings_.client_endpoint, [this](std::unique_ptr<Connection> client) {
      client_port_.accept(std::move(client));
    });
    for (const ZooKeeperPeer& peer : settings_.peers) {
      if (problem || peer.id != settings_.id || settings_.peers.size() == 1) continue;
      problem = listen(peer.endpoint, [this](std::unique_ptr<Connection> connection) {
        peer_port_.accept(std::move(connection));
      });
    }
    if (problem) return problem;
    if (const auto flaw = database_.recover()) {
      return fmt::format("cannot use the data directory {}: {}", settings_.data_dir, *flaw);
    }
    look_for_leader();
    return std::nullopt;
  }

  std::optional<std::string> listen(const Endpoint& endpoint, Network::Acceptor on_accept) {
    auto listener = runtime_.network().listen(endpoint, std::move(on_accept));
    if (!listener) {
      return fmt::format("cannot listen on {}: {}", endpoint, listener.error().message());
    }
    listeners_.push_back(std::move(*listener));
    return std::nullopt;
  }

  void look_for_leader() {
    leader_.reset();
    follower_.reset();
    announce(PeerStatus::State::recovering);
    // A vote may claim only what is on disk.
    transition_ = database_.when_durable([this] {
      elector_.emplace(
          runtime_, settings_, database_.standing(),
          Elector::Handlers{
              .on_status = [this](const PeerStatus& status) { peer_port_.publish(status); },
              .on_winner = [this](ServerId winner) { take_role(winner); }});
    });
  }

  void take_role(ServerId winner) {
    elector_.reset();
    Role::Context context{runtime_, settings_, database_,
                          [this](std::string_view reason) { resign(reason); }};
    if (const ZooKeeperPeer* leader = find_peer(settings_, winner)) {
      follower_.emplace(std::move(context), *leader);
      announce(PeerStatus::State::following);
    } else {
      leader_.emplace(std::move(context));
      announce(PeerStatus::State::leading);
    }
  }

  void resign(std::string_view reason) {
    if (transition_.pending()) return;
    runtime_.log(LogLevel::warning, "looking for a leader: {}", reason);
    transition_ = runtime_.clock().soon([this] { look_for_leader(); });
  }

  /// A server that has just come up need not wait for our next round of enquiries.
  void on_enquiry(ServerId server) {
    if (elector_ && !elector_->is_linked_to(server)) elector_->enquire(server);
  }

  void announce(PeerStatus::State state) { peer_port_.publish({ServerId(settings_.id), state}); }

  Runtime& runtime_;
  ZooKeeperSettings settings_;
  Database database_;
  ClientPort client_port_;
  PeerPort peer_port_;
  std::vector<std::unique_ptr<Listener>> listeners_;

  // At most one of these three.
  std::optional<Elector> elector_;
  std::optional<Leader> leader_;
  std::optional<Follower> follower_;
  Handle transition_;
};

Server::Server(Runtime& runtime, ZooKeeperSettings settings)
    : member_(std::make_unique<Member>(runtime, std::move(settings))) {}

Server::~Server() = default;

void Server::stop() { member_->stop(); }

std::uint16_t Server::client_port() const { return member_->client_port(); }

bool Server::serving() const { return member_->status().has_value(); }

}  // namespace faultline::zookeeper
