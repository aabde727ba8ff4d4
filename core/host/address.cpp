#include "core/host/address.hpp"

#include <netdb.h>
#include <netinet/in.h>

#include <array>
#include <cstring>
#include <mutex>
#include <thread>

namespace faultline::host {
namespace {

Addresses resolve(std::string host, std::uint16_t port, int flags) {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const addrinfo hints{.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) return {};
  Addresses addresses;
  for (const int family : {AF_INET, AF_INET6}) {
    for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
      if (entry->ai_family != family) continue;
      Address& address = addresses.emplace_back();
      address.size = entry->ai_addrlen;
      std::memcpy(&address.storage, entry->ai_addr, address.size);
    }
  }
  ::freeaddrinfo(found);
  return addresses;
}

}  // namespace

std::string Address::host() const {
  std::array<char, NI_MAXHOST> text{};
  ::getnameinfo(data(), size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  const std::string_view digits = text.data();
  constexpr std::string_view mapped = "::ffff:";
  const bool is_ipv4 = digits.starts_with(mapped) && digits.find('.') != std::string_view::npos;
  return std::string(digits.substr(is_ipv4 ? mapped.size() : 0));
}

std::uint16_t Address::port() const {
  // Both families keep it in the same place.
  return load_big_endian<std::uint16_t>(reinterpret_cast<const std::uint8_t*>(&storage) +
                                        offsetof(sockaddr_in, sin_port));
}

Addresses resolve_to_listen(const Endpoint& local) {
  if (!local.host.empty()) return resolve(local.host, local.port, 0);
  // The first takes both families, and the second serves a machine without IPv6.
  Addresses addresses;
  for (const char* any : {"::", "0.0.0.0"}) {
    for (const Address& address : resolve(any, local.port, 0)) addresses.push_back(address);
  }
  return addresses;
}

/// What the lookup's thread knows of the Lookup, which it may outlive.
struct Lookup::Asker {
  std::mutex mutex;
  Reactor* reactor = nullptr;
  /// Null once it is gone. Only the loop writes this, so the loop reads it without the mutex.
  Lookup* lookup = nullptr;
};

Lookup::Lookup(Reactor& reactor, const Endpoint& peer, Callback<Addresses> done)
    : asker_(std::make_shared<Asker>()), done_(std::move(done)) {
  asker_->reactor = &reactor;
  asker_->lookup = this;
  const auto answer = [asker = asker_](Addresses found) {
    const std::lock_guard lock(asker->mutex);
    if (asker->lookup == nullptr) return;
    asker->reactor->post([asker, addresses = std::move(found)]() mutable {
      if (asker->lookup != nullptr) asker->lookup->done_(std::move(addresses));
    });
  };
  if (Addresses literal = resolve(peer.host, peer.port, AI_NUMERICHOST); !literal.empty()) {
    answer(std::move(literal));
  } else {
    std::thread([answer, peer] { answer(resolve(peer.host, peer.port, 0)); }).detach();
  }
}

Lookup::~Lookup() {
  const std::lock_guard lock(asker_->mutex);
  asker_->lookup = nullptr;
}

}  // namespace faultline::host
