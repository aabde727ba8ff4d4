#pragma once

#include <deque>
#include <optional>
#include <string>

#include "core/runtime/runtime.hpp"

namespace faultline {

/// One end of a connection, which keeps all that happens to it.
class TestSocket : private Connection::Receiver {
 public:
  explicit TestSocket(std::unique_ptr<Connection> opened) : connection(std::move(opened)) {
    connection->start(*this);
  }
  TestSocket(Runtime& runtime, const Endpoint& peer)
      : TestSocket(runtime.network().connect(peer)) {}
  TestSocket(const TestSocket&) = delete;

  void send(std::string_view text) { connection->send(Bytes::copy_of(text)); }

  std::unique_ptr<Connection> connection;
  std::string received;
  int deliveries = 0;
  int drains = 0;
  std::optional<std::error_code> closed;

 private:
  void on_data(Payload data) override {
    received += data.flatten().text();
    ++deliveries;
  }
  void on_closed(std::error_code error) override { closed = error; }
  void on_drained() override { ++drains; }
};

/// Accepts every connection to a port.
class TestListener {
 public:
  TestListener(Runtime& runtime, std::uint16_t port)
      : listener_(*runtime.network().listen({.port = port}, [this](auto connection) {
          accepted.emplace_back(std::move(connection));
        })) {}
  TestListener(const TestListener&) = delete;

  std::deque<TestSocket> accepted;

 private:
  std::unique_ptr<Listener> listener_;
};

}  // namespace faultline
