#include "core/host/tcp_connection.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

namespace faultline::host {
namespace {

constexpr std::size_t read_buffer_bytes = std::size_t{256} * 1024;

std::error_code pending_error(int socket) {
  int error = 0;
  socklen_t size = sizeof(error);
  if (::getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size) < 0) return last_error();
  return error == 0 ? std::error_code() : std::error_code(error, std::generic_category());
}

}  // namespace

Result<Bytes> ReadBuffer::read(int socket) {
  if (!buffer_) buffer_ = std::make_shared_for_overwrite<std::uint8_t[]>(read_buffer_bytes);
  const ssize_t count = ::recv(socket, buffer_.get(), read_buffer_bytes, 0);
  if (count < 0) return last_error();
  const ByteView arrived(buffer_.get(), count);
  if (arrived.size() < read_buffer_bytes / 2) return Bytes::copy_of(arrived);
  return Bytes(std::move(buffer_), arrived);
}

Descriptor open_socket(const Address& address) {
  const int type = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;
  return Descriptor(::socket(address.storage.ss_family, type, 0));
}

TcpConnection::TcpConnection(SocketContext& context, const Endpoint& peer)
    : context_(context), peer_host_(peer.host) {
  lookup_.emplace(context.reactor, peer, [this](Addresses addresses) {
    lookup_.reset();
    dial(std::move(addresses), std::make_error_code(std::errc::host_unreachable));
  });
}

TcpConnection::TcpConnection(SocketContext& context, Descriptor socket, std::string peer_host)
    : context_(context), peer_host_(std::move(peer_host)) {
  if (const auto error = adopt(std::move(socket))) {
    give_up(error);
  } else {
    on_connected();
  }
}

void TcpConnection::start(Receiver& receiver) {
  receiver_ = &receiver;
  await_input();
}

void TcpConnection::send(Payload data) {
  if (ending_) return;
  outbox_.push(data);
  if (connected_ && !output_.pending()) flush();
}

void TcpConnection::set_reading(bool reading) {
  reading_ = reading;
  await_input();
}

std::error_code TcpConnection::adopt(Descriptor socket) {
  if (!socket) return last_error();
  auto watch = context_.reactor.watch(std::move(socket));
  if (!watch) return watch.error();
  socket_ = std::move(*watch);
  return {};
}

void TcpConnection::dial(Addresses untried, std::error_code failure) {
  socket_.reset();
  if (untried.empty()) return give_up(failure);
  const Address address = untried.front();
  untried.erase(untried.begin());
  std::error_code error = adopt(open_socket(address));
  if (!error) error = error_of(::connect(socket_->number(), address.data(), address.size));
  if (error && error != std::errc::operation_in_progress) return dial(std::move(untried), error);
  output_ = socket_->when_writable([this, rest = std::move(untried)]() mutable {
    const std::error_code refusal = pending_error(socket_->number());
    if (refusal) return dial(std::move(rest), refusal);
    on_connected();
  });
}

void TcpConnection::on_connected() {
  connected_ = true;
  const int on = 1;
  ::setsockopt(socket_->number(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  ::setsockopt(socket_->number(), SOL_SOCKET, SO_KEEPALIVE, &on, sizeof(on));
  await_input();
  if (!outbox_.empty()) on_writable();
}

void TcpConnection::flush() {
  if (const auto error = outbox_.flush(socket_->number())) return give_up(error);
  if (!outbox_.empty()) output_ = socket_->when_writable([this] { on_writable(); });
}

void TcpConnection::on_writable() {
  flush();
  if (outbox_.empty() && !ending_ && receiver_ != nullptr) receiver_->on_drained();
}

void TcpConnection::give_up(std::error_code error) {
  ending_ = error;
  outbox_ = {};
  // If it was a file that failed the socket is sound, and reading would not come to an end.
  if (connected_) ::shutdown(socket_->number(), SHUT_RDWR);
  await_input();
}

void TcpConnection::await_input() {
  if (receiver_ == nullptr || input_.pending()) return;
  if (connected_) {
    input_ = socket_->when_readable([this] { on_readable(); });
  } else if (ending_) {
    input_ = context_.clock.soon([this] { close({}); });
  }
}

void TcpConnection::on_readable() {
  if (!reading_) return check_for_end();
  auto data = context_.read_buffer.read(socket_->number());
  if (!data) return would_block(data.error()) ? await_input() : close(data.error());
  if (data->empty()) return close({});
  await_input();
  receiver_->on_data(std::move(*data));
}

/// While reading is off, the end is reported unless bytes wait before it.
void TcpConnection::check_for_end() {
  char byte = 0;
  const ssize_t count = ::recv(socket_->number(), &byte, 1, MSG_PEEK);
  const std::error_code error = error_of(count);
  if (would_block(error)) return await_input();
  // After a failed write no on_drained will come, which the receiver may be waiting for to read on.
  if (count <= 0 || ending_) close(error);
}

void TcpConnection::close(std::error_code error) {
  if (!ending_) ending_ = error;
  output_.cancel();
  outbox_ = {};
  socket_.reset();
  std::exchange(receiver_, nullptr)->on_closed(*ending_);
}

}  // namespace faultline::host
