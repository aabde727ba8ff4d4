#pragma once

#include <sys/socket.h>

#include <memory>
#include <string>
#include <vector>

#include "core/host/reactor.hpp"
#include "core/runtime/network.hpp"

namespace faultline::host {

/// An IPv4 or IPv6 address and a port, as system calls take and give them.
struct Address {
  sockaddr_storage storage{};
  socklen_t size = sizeof(storage);

  sockaddr* data() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* data() const { return reinterpret_cast<const sockaddr*>(&storage); }
  /// In digits. An IPv4 peer of an IPv6 socket comes out as IPv4.
  std::string host() const;
  std::uint16_t port() const;
};

/// The addresses to try, in order: IPv4 first, as Java has it. None if the name is unknown.
using Addresses = std::vector<Address>;

/// Blocks while a name is looked up. An empty host means every interface.
Addresses resolve_to_listen(const Endpoint& local);

/// Finds a peer's addresses without blocking the loop. Dropping it does not wait for a name server.
class Lookup {
 public:
  Lookup(Reactor& reactor, const Endpoint& peer, Callback<Addresses> done);
  Lookup(const Lookup&) = delete;
  ~Lookup();

 private:
  struct Asker;
  std::shared_ptr<Asker> asker_;
  Callback<Addresses> done_;
};

}  // namespace faultline::host
