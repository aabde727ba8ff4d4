#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "sim/network/socket.hpp"

namespace faultline::sim {

/// The whole network: its hosts, the links between them, and the connections over those.
class Fabric {
 public:
  Fabric(Scheduler& scheduler, const NetworkProfile& profile, Random random);

  Host& add_host(const std::string& name, std::string rack);
  Link& link(Host& from, Host& to);

  void forward(const Endpoint& alias, const Endpoint& target) { forwards_[alias] = target; }

  std::unique_ptr<Connection> connect(Host& from, Loop& loop, const Endpoint& wanted);
  Result<std::unique_ptr<Listener>> listen(Host& host, Loop& loop, std::uint16_t port,
                                           Network::Acceptor on_accept);

  /// Closes what a dead process had open on one loop.
  void close_all(Host& host, const Loop& loop);
  /// The host forgets its connections, and tells nobody.
  void power_off(Host& host);
  /// Resets the connections that were made along `links`, and counts them.
  std::size_t reset_connections(const std::vector<Link*>& links);

  std::uint64_t messages() const { return messages_; }
  std::uint64_t bytes_sent() const;
  std::uint64_t cross_rack_bytes() const;

  // For sockets.
  Scheduler& scheduler() { return scheduler_; }
  std::size_t socket_buffer() const { return profile_.socket_buffer; }
  void count_messages(std::uint32_t count) { messages_ += count; }
  /// Frees a connection if both its ends are finished, in an event of its own, when no call into
  /// either is under way.
  void reap_later(std::uint64_t connection);

 private:
  struct Ends {
    Ends(Fabric& fabric, std::uint64_t id, Link& there, Link& back)
        : client(fabric, id, there, server), server(fabric, id, back, client) {}

    Socket client;
    Socket server;
  };

  void reap();

  Scheduler& scheduler_;
  NetworkProfile profile_;
  Random random_;
  std::map<std::string, Host> hosts_;
  std::map<std::pair<std::string_view, std::string_view>, Link> links_;
  std::map<Endpoint, Endpoint> forwards_;
  std::map<std::uint64_t, Ends> connections_;
  std::uint64_t connections_made_ = 0;
  std::uint64_t messages_ = 0;
  std::vector<std::uint64_t> to_reap_;
  Wakeup reaper_;
};

}  // namespace faultline::sim
