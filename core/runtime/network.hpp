#pragma once

#include <fmt/core.h>

#include <functional>
#include <memory>
#include <string>

#include "core/runtime/payload.hpp"
#include "core/runtime/result.hpp"

namespace faultline {

struct Endpoint {
  std::string host;
  std::uint16_t port = 0;

  friend auto operator<=>(const Endpoint&, const Endpoint&) = default;
};

/// A TCP connection. Dropping it closes it; what was sent before may still reach the peer.
class Connection {
 public:
  /// Each call comes from the event loop, and may drop the connection.
  class Receiver {
   public:
    virtual ~Receiver() = default;
    /// The next bytes of the stream, cut anywhere.
    virtual void on_data(Payload data) = 0;
    /// Refused, reset, or closed by the peer (then with no error). No call follows this one.
    virtual void on_closed(std::error_code error) = 0;
    /// unsent_bytes() has fallen back to zero.
    virtual void on_drained() {}
  };

  virtual ~Connection() = default;

  /// Nothing is delivered before this. `receiver` has to outlive the connection.
  virtual void start(Receiver& receiver) = 0;

  /// Queues all of `data`. After a close it does nothing.
  virtual void send(Payload data) = 0;
  /// Queued bytes that the socket's buffer has not had room for: the sender's back-pressure.
  virtual std::size_t unsent_bytes() const = 0;

  /// While reading is off no on_data comes, the buffers fill, and in the end the peer stalls.
  virtual void set_reading(bool reading) = 0;

  /// Where an accepted connection came from: an IP address, or a simulated machine's name.
  virtual std::string peer_host() const = 0;
};

/// Dropping it stops accepting.
class Listener {
 public:
  virtual ~Listener() = default;
  /// The port in use, which the system picks if 0 was asked for.
  virtual std::uint16_t port() const = 0;
};

class Network {
 public:
  using Acceptor = std::function<void(std::unique_ptr<Connection>)>;

  virtual ~Network() = default;

  /// Returns at once, and holds back what is sent until the peer accepts. A refusal comes as
  /// on_closed. An unreachable peer is silence, so the caller needs a time-out.
  virtual std::unique_ptr<Connection> connect(const Endpoint& peer) = 0;
  virtual Result<std::unique_ptr<Listener>> listen(const Endpoint& local, Acceptor on_accept) = 0;
};

}  // namespace faultline

template <>
struct fmt::formatter<faultline::Endpoint> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(const faultline::Endpoint& endpoint, format_context& context) const {
    const bool ipv6 = endpoint.host.find(':') != std::string::npos && endpoint.host[0] != '[';
    if (ipv6) return fmt::format_to(context.out(), "[{}]:{}", endpoint.host, endpoint.port);
    return fmt::format_to(context.out(), "{}:{}", endpoint.host, endpoint.port);
  }
};
