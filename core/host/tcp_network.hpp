#pragma once

#include "core/host/tcp_connection.hpp"
#include "core/runtime/runtime.hpp"

namespace faultline::host {

class TcpNetwork final : public Network {
 public:
  TcpNetwork(Runtime& runtime, Reactor& reactor, Clock& clock)
      : runtime_(runtime), context_{reactor, clock} {}

  std::unique_ptr<Connection> connect(const Endpoint& peer) override;
  Result<std::unique_ptr<Listener>> listen(const Endpoint& local, Acceptor on_accept) override;

  /// See EventLoop::standard_input.
  Result<std::unique_ptr<Connection>> standard_input();

 private:
  Runtime& runtime_;
  SocketContext context_;
};

}  // namespace faultline::host
