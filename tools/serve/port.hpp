#pragma once

#include <functional>

#include "core/host/tcp_connection.hpp"

namespace faultline::serve {

/// A connection that a Port has accepted. It can end in more ways than a Connection can.
class Call {
 public:
  Call(host::SocketContext& context, host::Descriptor socket);

  Connection* operator->() { return &connection_; }

  // Neither may come after on_closed.

  /// Dropping it will reset it.
  void reset_when_dropped() const;
  /// The peer reads to an end, and can still write.
  void finish_sending() const;

 private:
  int socket_;
  host::TcpConnection connection_;
};

/// A port on the loopback address. It stays this process's even while it refuses connections.
class Port {
 public:
  using Acceptor = std::function<void(std::unique_ptr<Call>)>;

  /// With 0 the system picks one. It is open, and callers wait until there is an acceptor. Throws
  /// std::system_error, as open() does.
  Port(host::SocketContext& context, std::uint16_t number);
  Port(const Port&) = delete;

  std::uint16_t number() const { return address_.port(); }
  void answer_with(Acceptor acceptor);

  bool is_open() const { return listener_ != nullptr; }
  void open();
  void shut();

 private:
  host::Descriptor bind() const;
  [[noreturn]] void give_up(std::error_code error) const;
  void await_caller();
  void accept();

  host::SocketContext& context_;
  host::Address address_;
  /// Bound and never listening, so that the system gives the port to nobody else.
  host::Descriptor reservation_;
  std::unique_ptr<host::Reactor::Watch> listener_;
  Acceptor acceptor_;
  Handle next_;
};

}  // namespace faultline::serve
