#include "sim/network/fabric.hpp"

#include <set>

#include "core/runtime/assert.hpp"

namespace faultline::sim {
namespace {

constexpr std::uint16_t first_ephemeral_port = 32768;

class PortBinding final : public Listener {
 public:
  PortBinding(Host& host, const Loop& loop, std::uint16_t port)
      : host_(host), loop_(loop), port_(port) {}
  ~PortBinding() override {
    // A dead process's port is freed for it, and may be its successor's by now.
    if (!loop_.fenced()) host_.ports.erase(port_);
  }

  std::uint16_t port() const override { return port_; }

 private:
  Host& host_;
  const Loop& loop_;
  std::uint16_t port_;
};

}  // namespace

Fabric::Fabric(Scheduler& scheduler, const NetworkProfile& profile, Random random)
    : scheduler_(scheduler),
      profile_(profile),
      random_(random),
      reaper_(scheduler, [this] { reap(); }) {}

Host& Fabric::add_host(const std::string& name, std::string rack) {
  const auto [host, added] = hosts_.emplace(name, Host{.name = name, .rack = std::move(rack)});
  FAULTLINE_ASSERT(added, "two machines are called {}", name);
  return host->second;
}

Link& Fabric::link(Host& from, Host& to) {
  const Random stream = random_.stream(from.name).stream(to.name);
  return links_.try_emplace({from.name, to.name}, from, to, profile_, stream).first->second;
}

std::unique_ptr<Connection> Fabric::connect(Host& from, Loop& loop, const Endpoint& wanted) {
  const auto forwarded = forwards_.find(wanted);
  const Endpoint& peer = forwarded == forwards_.end() ? wanted : forwarded->second;
  const bool local = peer.host == "localhost" || peer.host == "127.0.0.1";
  const auto named = hosts_.find(local ? from.name : peer.host);
  const bool reachable = named != hosts_.end() && !loop.fenced();
  Host& to = reachable ? named->second : from;
  Link& there = link(from, to);
  Link& back = link(to, from);
  const std::uint64_t id = connections_made_++;
  Socket& client = connections_.try_emplace(id, *this, id, there, back).first->second.client;
  loop.spend(Cost::send);
  return reachable ? client.connect(loop, peer.port) : client.fail_to_connect(loop);
}

Result<std::unique_ptr<Listener>> Fabric::listen(Host& host, Loop& loop, std::uint16_t port,
                                                 Network::Acceptor on_accept) {
  if (loop.fenced()) return std::make_error_code(std::errc::operation_canceled);
  if (port == 0) {
    port = first_ephemeral_port;
    while (host.ports.contains(port)) ++port;
  }
  if (host.ports.contains(port)) return std::make_error_code(std::errc::address_in_use);
  host.ports.emplace(port, Host::Listening{&loop, std::move(on_accept)});
  return std::make_unique<PortBinding>(host, loop, port);
}

void Fabric::close_all(Host& host, const Loop& loop) {
  std::erase_if(host.ports, [&](const auto& port) { return port.second.loop == &loop; });
  for (auto& [id, ends] : connections_) {
    for (Socket* socket : {&ends.client, &ends.server}) {
      if (socket->belongs_to(loop)) socket->close();
    }
  }
}

void Fabric::power_off(Host& host) {
  host.powered = false;
  for (auto& [id, ends] : connections_) {
    for (Socket* socket : {&ends.client, &ends.server}) {
      if (&socket->link().from == &host) socket->fail(std::errc::network_down);
    }
  }
}

std::size_t Fabric::reset_connections(const std::vector<Link*>& links) {
  const std::set<const Link*> chosen(links.begin(), links.end());  // only searched, never walked
  std::size_t count = 0;
  for (auto& [id, ends] : connections_) {
    if (!chosen.contains(&ends.client.link())) continue;
    if (!ends.client.established() && !ends.server.established()) continue;
    ends.client.fail(std::errc::connection_reset);
    ends.server.fail(std::errc::connection_reset);
    ++count;
  }
  return count;
}

std::uint64_t Fabric::bytes_sent() const {
  std::uint64_t bytes = 0;
  for (const auto& [ends, path] : links_) bytes += path.bytes_sent();
  return bytes;
}

std::uint64_t Fabric::cross_rack_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& [ends, path] : links_) {
    const bool both_in_racks = !path.from.rack.empty() && !path.to.rack.empty();
    if (both_in_racks && path.from.rack != path.to.rack) bytes += path.bytes_sent();
  }
  return bytes;
}

void Fabric::reap_later(std::uint64_t connection) {
  to_reap_.push_back(connection);
  reaper_.arm(scheduler_.now());
}

void Fabric::reap() {
  for (const std::uint64_t id : std::exchange(to_reap_, {})) {
    const auto found = connections_.find(id);
    if (found == connections_.end()) continue;
    const Ends& ends = found->second;
    if (ends.client.finished() && ends.server.finished()) connections_.erase(found);
  }
}

}  // namespace faultline::sim
