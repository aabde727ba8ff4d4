#include "core/host/tcp_network.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

namespace faultline::host {
namespace {

class TcpListener final : public Listener {
 public:
  TcpListener(Runtime& runtime, SocketContext& context, std::unique_ptr<Reactor::Watch> socket,
              Network::Acceptor on_accept)
      : runtime_(runtime),
        context_(context),
        socket_(std::move(socket)),
        on_accept_(std::move(on_accept)) {
    await_caller();
  }

  std::uint16_t port() const override {
    Address local;
    ::getsockname(socket_->number(), local.data(), &local.size);
    return local.port();
  }

 private:
  void await_caller() {
    next_ = socket_->when_readable([this] { accept(); });
  }

  void accept() {
    Address peer;
    const int flags = SOCK_NONBLOCK | SOCK_CLOEXEC;
    Descriptor socket(::accept4(socket_->number(), peer.data(), &peer.size, flags));
    if (!socket) return recover_from(last_error());
    starved_ = false;
    await_caller();
    const Network::Acceptor on_accept = on_accept_;  // it may drop the listener
    on_accept(std::make_unique<TcpConnection>(context_, std::move(socket), peer.host()));
  }

  /// Out of descriptors or memory, the socket stays readable. Callers wait in its backlog.
  void recover_from(std::error_code error) {
    if (would_block(error) || error == std::errc::connection_aborted) return await_caller();
    if (!std::exchange(starved_, true)) {
      runtime_.log(LogLevel::warning, "cannot accept connections on port {} for now: {}", port(),
                   error.message());
    }
    next_ = context_.clock.after(50ms, [this] { accept(); });
  }

  Runtime& runtime_;
  SocketContext& context_;
  std::unique_ptr<Reactor::Watch> socket_;
  Network::Acceptor on_accept_;
  bool starved_ = false;
  Handle next_;
};

Result<Descriptor> listen_at(const Address& address) {
  Descriptor socket = open_socket(address);
  if (!socket) return last_error();
  const int on = 1;
  const int off = 0;
  ::setsockopt(socket.number(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  if (address.storage.ss_family == AF_INET6) {
    ::setsockopt(socket.number(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof(off));
  }
  if (::bind(socket.number(), address.data(), address.size) < 0) return last_error();
  if (::listen(socket.number(), SOMAXCONN) < 0) return last_error();
  return socket;
}

bool send_all(const Descriptor& socket, ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) bytes = bytes.subspan(sent);
  }
  return true;
}

/// Runs on a thread, until either side ends.
void copy_standard_input(const Descriptor& socket) {
  std::vector<std::uint8_t> buffer(std::size_t{64} * 1024);
  while (true) {
    std::array<pollfd, 2> sides{{{STDIN_FILENO, POLLIN}, {socket.number(), POLLIN}}};
    if (::poll(sides.data(), sides.size(), -1) < 0) continue;
    if (sides[1].revents != 0) return;
    const ssize_t count = ::read(STDIN_FILENO, buffer.data(), buffer.size());
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (count <= 0 || !send_all(socket, ByteView(buffer.data(), count))) return;
  }
}

}  // namespace

std::unique_ptr<Connection> TcpNetwork::connect(const Endpoint& peer) {
  return std::make_unique<TcpConnection>(context_, peer);
}

Result<std::unique_ptr<Listener>> TcpNetwork::listen(const Endpoint& local, Acceptor on_accept) {
  // A server outlives the reader of its log. A mere client keeps the signal, and so ends quietly
  // when its output is piped into `head`.
  std::signal(SIGPIPE, SIG_IGN);
  auto error = std::make_error_code(std::errc::address_not_available);
  for (const Address& address : resolve_to_listen(local)) {
    auto socket = listen_at(address);
    if (!socket) {
      error = socket.error();
      // Another address would hide from the user that the port is taken.
      if (error == std::errc::address_in_use) break;
      continue;
    }
    auto watch = context_.reactor.watch(std::move(*socket));
    if (!watch) return watch.error();
    return std::make_unique<TcpListener>(runtime_, context_, std::move(*watch),
                                         std::move(on_accept));
  }
  return error;
}

// The input itself cannot be watched: epoll refuses files, and making a terminal non-blocking
// would do so for the shell too.
Result<std::unique_ptr<Connection>> TcpNetwork::standard_input() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) < 0) return last_error();
  Descriptor ours(ends[0]);
  Descriptor theirs(ends[1]);
  if (::fcntl(ours.number(), F_SETFL, O_NONBLOCK) < 0) return last_error();
  std::thread([socket = std::move(theirs)] { copy_standard_input(socket); }).detach();
  return std::make_unique<TcpConnection>(context_, std::move(ours), "");
}

}  // namespace faultline::host
