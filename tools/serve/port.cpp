#include "tools/serve/port.hpp"

#include "tools/serve/terms.hpp"

namespace faultline::serve {

Call::Call(host::SocketContext& context, host::Descriptor socket)
    : socket_(socket.number()), connection_(context, std::move(socket), loopback) {}

void Call::reset_when_dropped() const {
  const linger not_at_all{.l_onoff = 1, .l_linger = 0};
  ::setsockopt(socket_, SOL_SOCKET, SO_LINGER, &not_at_all, sizeof not_at_all);
}

void Call::finish_sending() const { ::shutdown(socket_, SHUT_WR); }

Port::Port(host::SocketContext& context, std::uint16_t number)
    : context_(context),
      address_(host::resolve_to_listen({loopback, number}).at(0)),
      reservation_(bind()) {
  ::getsockname(reservation_.number(), address_.data(), &address_.size);
  open();
}

void Port::answer_with(Acceptor acceptor) {
  acceptor_ = std::move(acceptor);
  await_caller();
}

void Port::open() {
  host::Descriptor socket = bind();
  if (::listen(socket.number(), SOMAXCONN) < 0) give_up(host::last_error());
  auto watch = context_.reactor.watch(std::move(socket));
  if (!watch) give_up(watch.error());
  listener_ = std::move(*watch);
  await_caller();
}

void Port::shut() {
  next_.cancel();
  listener_.reset();
}

host::Descriptor Port::bind() const {
  host::Descriptor socket = host::open_socket(address_);
  const int on = 1;
  if (!socket || ::setsockopt(socket.number(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) < 0 ||
      ::bind(socket.number(), address_.data(), address_.size) < 0) {
    give_up(host::last_error());
  }
  return socket;
}

void Port::give_up(std::error_code error) const {
  throw std::system_error(error, fmt::format("cannot listen on {}:{}", loopback, number()));
}

void Port::await_caller() {
  if (listener_ && acceptor_) next_ = listener_->when_readable([this] { accept(); });
}

void Port::accept() {
  host::Descriptor socket(
      ::accept4(listener_->number(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket && !host::would_block(host::last_error())) {
    // Out of descriptors the port stays readable, and callers wait in its backlog.
    next_ = context_.clock.after(20ms, [this] { accept(); });
    return;
  }
  await_caller();
  if (socket) acceptor_(std::make_unique<Call>(context_, std::move(socket)));
}

}  // namespace faultline::serve
