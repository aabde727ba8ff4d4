#pragma once

#include <optional>

#include "core/host/address.hpp"
#include "core/host/outbox.hpp"
#include "core/runtime/clock.hpp"

namespace faultline::host {

/// The one buffer that a loop's connections read into, so that an idle connection holds none.
class ReadBuffer {
 public:
  /// What has arrived, in a buffer of at most twice its size. Empty at the end of the stream.
  Result<Bytes> read(int socket);

 private:
  std::shared_ptr<std::uint8_t[]> buffer_;
};

/// What the connections of one loop share.
struct SocketContext {
  Reactor& reactor;
  Clock& clock;
  ReadBuffer read_buffer;
};

/// A socket that does not block, and is not inherited by child processes.
Descriptor open_socket(const Address& address);

class TcpConnection final : public Connection {
 public:
  /// Dials `peer`, at each of its addresses in turn.
  TcpConnection(SocketContext& context, const Endpoint& peer);
  /// Takes over a connected socket.
  TcpConnection(SocketContext& context, Descriptor socket, std::string peer_host);

  void start(Receiver& receiver) override;
  void send(Payload data) override;
  std::size_t unsent_bytes() const override { return outbox_.size(); }
  void set_reading(bool reading) override;
  std::string peer_host() const override { return peer_host_; }

 private:
  std::error_code adopt(Descriptor socket);
  /// `failure` is what to report if none is left to try.
  void dial(Addresses untried, std::error_code failure);
  void on_connected();

  void flush();
  void on_writable();
  void give_up(std::error_code error);

  void await_input();
  void on_readable();
  void check_for_end();
  void close(std::error_code error);

  SocketContext& context_;
  std::string peer_host_;
  std::optional<Lookup> lookup_;
  std::unique_ptr<Reactor::Watch> socket_;
  Receiver* receiver_ = nullptr;
  Outbox outbox_;
  bool connected_ = false;
  bool reading_ = true;
  /// Set when nothing more can be sent. The receiver is told after what can still be read.
  std::optional<std::error_code> ending_;
  Handle input_;
  Handle output_;
};

}  // namespace faultline::host
