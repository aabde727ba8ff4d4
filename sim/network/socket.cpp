#include "sim/network/socket.hpp"

#include "sim/network/fabric.hpp"

namespace faultline::sim {

/// The process's side.
class Socket::Descriptor final : public Connection {
 public:
  explicit Descriptor(Socket& socket) : socket_(socket) { socket_.has_descriptor_ = true; }
  ~Descriptor() override {
    socket_.has_descriptor_ = false;
    socket_.close();
  }

  void start(Receiver& receiver) override {
    socket_.receiver_ = &receiver;
    socket_.announce_news();
  }
  void send(Payload data) override { socket_.send(std::move(data)); }
  std::size_t unsent_bytes() const override { return socket_.unsent_bytes(); }
  void set_reading(bool reading) override {
    socket_.reading_ = reading;
    socket_.announce_news();
  }
  std::string peer_host() const override { return socket_.link_.to.name; }

 private:
  Socket& socket_;
};

Socket::Socket(Fabric& fabric, std::uint64_t connection, Link& link, Socket& peer)
    : fabric_(fabric),
      connection_(connection),
      link_(link),
      peer_(peer),
      outbound_(fabric.scheduler(), link, *this) {}

std::unique_ptr<Connection> Socket::connect(Loop& loop, std::uint16_t port) {
  loop_ = &loop;
  peer_.port_ = port;
  state_ = State::connecting;
  outbound_.hold_until(loop.time());
  outbound_.signal(Segment::Kind::syn);
  return std::make_unique<Descriptor>(*this);
}

std::unique_ptr<Connection> Socket::fail_to_connect(Loop& loop) {
  loop_ = &loop;
  ending_ = std::make_error_code(std::errc::host_unreachable);
  return std::make_unique<Descriptor>(*this);
}

void Socket::close() {
  receiver_ = nullptr;
  awaits_accept_ = false;
  if (state_ == State::connecting) {
    state_ = State::closed;
    outbound_.clear();
  } else if (state_ == State::open) {
    outbound_.hold_until(loop_->time());
    outbound_.trim_queue(fabric_.socket_buffer());
    state_ = State::closing;
    // As Linux does, tell the peer that some of its bytes were never read.
    received_.empty() ? transmit() : abort();
  }
  received_ = {};
  fabric_.reap_later(connection_);
}

void Socket::fail(std::errc error) {
  outbound_.clear();
  if (std::exchange(state_, State::closed) != State::closed) {
    if (!ending_) ending_ = std::make_error_code(error);
    owes_drained_ = false;
    announce_news();
    peer_.transmit();
  }
  fabric_.reap_later(connection_);
}

bool Socket::finished() const {
  return state_ == State::closed && !has_descriptor_ && !outbound_.anything_in_flight();
}

void Socket::send(Payload data) {
  const bool usable = state_ == State::open || state_ == State::connecting;
  if (!usable || loop_->fenced() || data.empty()) return;
  loop_->spend(Cost::send);
  loop_->spend(Cost::send_byte, data.size());
  fabric_.scheduler().trace().add(connection_);
  fabric_.scheduler().trace().add(data);
  outbound_.hold_until(loop_->time());
  outbound_.queue(std::move(data));
  transmit();
  if (unsent_bytes() > 0) owes_drained_ = true;
}

std::size_t Socket::unsent_bytes() const {
  return outbound_.queued() - std::min(outbound_.queued(), fabric_.socket_buffer());
}

void Socket::transmit() {
  if (state_ != State::open && state_ != State::closing) return;
  if (outbound_.queued() > 0) {
    // A closed peer has no window to be full: the next bytes go out, and bring back its reset.
    const std::size_t unread = peer_.state_ == State::closed ? 0 : peer_.received_.size();
    outbound_.transmit(fabric_.socket_buffer() - unread);
  }
  if (state_ == State::closing && outbound_.queued() == 0) {
    outbound_.signal(Segment::Kind::fin);
    state_ = State::closed;
  }
  if (owes_drained_) announce_news();
}

void Socket::abort() {
  state_ = State::closed;
  outbound_.trim_queue(0);
  outbound_.signal(Segment::Kind::reset);
}

void Socket::on_arrival(const Segment& segment, Payload data) {
  fabric_.count_messages(segment.messages);
  peer_.receive(segment, std::move(data));
}

void Socket::after_arrivals() {
  if (state_ == State::closed) fabric_.reap_later(connection_);
  if (peer_.has_news()) peer_.loop_->run_or_enqueue(peer_);
}

void Socket::receive(const Segment& segment, Payload data) {
  using Kind = Segment::Kind;
  if (segment.kind == Kind::syn) return receive_syn();
  if (segment.kind == Kind::reset) {
    const bool refused = state_ == State::connecting;
    return fail(refused ? std::errc::connection_refused : std::errc::connection_reset);
  }
  if (state_ == State::closed) {
    if (segment.kind != Kind::fin && !outbound_.anything_in_flight()) outbound_.signal(Kind::reset);
  } else if (segment.kind == Kind::syn_ack) {
    state_ = State::open;
    transmit();
  } else if (segment.kind == Kind::fin) {
    ending_.emplace();
  } else if (state_ == State::closing) {
    abort();
  } else if (received_.empty()) {
    received_ = std::move(data);
  } else {
    received_.append(std::move(data));
  }
}

void Socket::receive_syn() {
  const auto listening = link_.from.ports.find(port_);
  if (listening == link_.from.ports.end()) return abort();
  loop_ = listening->second.loop;
  state_ = State::open;
  awaits_accept_ = true;
  outbound_.signal(Segment::Kind::syn_ack);
}

bool Socket::has_news() const {
  if (receiver_ == nullptr) return awaits_accept_;
  if (owes_drained_ && unsent_bytes() == 0) return true;
  return received_.empty() ? ending_.has_value() : reading_;
}

void Socket::announce_news() {
  if (has_news()) loop_->enqueue(*this);
}

/// Makes one call into the process, and queues again beforehand if there is more to tell.
void Socket::run() {
  if (!has_news()) return;
  if (awaits_accept_) return accept();
  Connection::Receiver& receiver = *receiver_;
  if (owes_drained_ && unsent_bytes() == 0) {
    owes_drained_ = false;
    announce_news();
    receiver.on_drained();
  } else if (!received_.empty()) {
    deliver_data();
  } else {
    close();
    receiver.on_closed(*ending_);
  }
}

void Socket::accept() {
  awaits_accept_ = false;
  const auto listening = link_.from.ports.find(port_);
  if (listening == link_.from.ports.end() || listening->second.loop != loop_) {
    if (state_ != State::closed) abort();
    return;
  }
  loop_->spend(Cost::receive);
  const Network::Acceptor on_accept = listening->second.on_accept;  // it may drop the listener
  on_accept(std::make_unique<Descriptor>(*this));
}

void Socket::deliver_data() {
  Payload data = std::move(received_);
  loop_->spend(Cost::receive);
  loop_->spend(Cost::receive_byte, data.size());
  peer_.transmit();
  announce_news();
  receiver_->on_data(std::move(data));
}

}  // namespace faultline::sim
