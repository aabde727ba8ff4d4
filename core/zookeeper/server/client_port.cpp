#include "core/zookeeper/server/client_port.hpp"

#include <array>

#include "core/runtime/scope.hpp"
#include "core/zookeeper/server/client_connection.hpp"

namespace faultline::zookeeper {

/// A connection that looks at its first bytes, and then passes everything through.
class ClientPort::Arrival final : public Connection, private Connection::Receiver {
 public:
  Arrival(ClientPort& port, std::uint64_t id, std::unique_ptr<Connection> connection)
      : port_(port),
        id_(id),
        connection_(std::move(connection)),
        silence_(port.clock_.after(handshake_timeout, [this] { on_closed({}); })) {
    connection_->start(*this);
  }

  void start(Connection::Receiver& receiver) override { receiver_ = &receiver; }
  void send(Payload data) override { connection_->send(std::move(data)); }
  std::size_t unsent_bytes() const override { return connection_->unsent_bytes(); }
  void set_reading(bool reading) override { connection_->set_reading(reading); }
  std::string peer_host() const override { return connection_->peer_host(); }

 private:
  void on_data(Payload data) override {
    if (receiver_ != nullptr) return receiver_->on_data(std::move(data));
    held_.append(std::move(data));
    std::array<std::uint8_t, 4> opening{};
    if (held_.size() < opening.size()) return;
    held_.peek(opening);
    silence_.cancel();
    const Lifeline::Watch self(lifeline_);
    port_.classify(id_, as_text(opening));
    if (!self.gone()) receiver_->on_data(std::move(held_));
  }
  void on_closed(std::error_code error) override {
    if (receiver_ != nullptr) return receiver_->on_closed(error);
    port_.arrivals_.extract(id_);
  }
  void on_drained() override {
    if (receiver_ != nullptr) receiver_->on_drained();
  }

  ClientPort& port_;
  std::uint64_t id_;
  std::unique_ptr<Connection> connection_;
  Handle silence_;
  Payload held_;
  Connection::Receiver* receiver_ = nullptr;
  Lifeline lifeline_;
};

ClientPort::ClientPort(Clock& clock, Handlers handlers)
    : clock_(clock), handlers_(std::move(handlers)) {}

ClientPort::~ClientPort() = default;

void ClientPort::accept(std::unique_ptr<Connection> connection) {
  const std::uint64_t id = ++accepted_;
  arrivals_.emplace(id, std::make_unique<Arrival>(*this, id, std::move(connection)));
}

void ClientPort::classify(std::uint64_t id, std::string_view opening) {
  std::unique_ptr<Arrival> arrival = std::move(arrivals_.extract(id).mapped());
  if (const auto answer = answer_word(opening, handlers_.status())) {
    // In one write, since kazoo reads only once. It fits the buffer of a new socket.
    return arrival->send(Bytes::copy_of(*answer));
  }
  handlers_.on_client(std::move(arrival));
}

}  // namespace faultline::zookeeper
