#include "core/host/outbox.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/sendfile.h>
#include <sys/socket.h>

#include <csignal>

#include "core/host/gather.hpp"
#include "core/host/inode.hpp"

namespace faultline::host {
namespace {

const SharedRange* range_in(const Bytes& piece) {
  return static_cast<const SharedRange*>(Payload::file_range(piece));
}

Result<std::size_t> bytes_written(ssize_t result) {
  if (result < 0) return last_error();
  return static_cast<std::size_t>(result);
}

/// Brackets writes that include sendfile, which takes neither MSG_MORE nor MSG_NOSIGNAL. Without
/// the cork each range, and each header between two, would be a packet of its own.
class SendfileBracket {
 public:
  explicit SendfileBracket(int socket) : socket_(socket) {
    [[maybe_unused]] static const auto ignored = std::signal(SIGPIPE, SIG_IGN);
    cork(1);
  }
  SendfileBracket(const SendfileBracket&) = delete;
  ~SendfileBracket() { cork(0); }

 private:
  void cork(int on) const { ::setsockopt(socket_, IPPROTO_TCP, TCP_CORK, &on, sizeof(on)); }

  int socket_;
};

}  // namespace

void Outbox::push(const Payload& data) {
  size_ += data.size();
  for (const Bytes& piece : data.pieces()) {
    pieces_.push_back(piece);
    if (range_in(piece) != nullptr) ++ranges_;
  }
}

std::error_code Outbox::flush(int socket) {
  std::optional<SendfileBracket> bracket;
  if (ranges_ > 0) bracket.emplace(socket);
  while (!empty()) {
    const SharedRange* range = range_in(pieces_.front());
    const auto written = range != nullptr ? write_range(socket, *range) : write_slices(socket);
    if (!written) return would_block(written.error()) ? std::error_code() : written.error();
    drop(*written);
  }
  return {};
}

Result<std::size_t> Outbox::write_slices(int socket) {
  Gather slices = gather(pieces_);
  const msghdr message{.msg_iov = slices.data(), .msg_iovlen = slices.size()};
  return bytes_written(::sendmsg(socket, &message, MSG_NOSIGNAL));
}

Result<std::size_t> Outbox::write_range(int socket, const SharedRange& range) {
  const std::size_t rest = range.size - range_sent_;
  if (range.rescued) {
    return bytes_written(::send(socket, range.rescued->data() + range_sent_, rest, MSG_NOSIGNAL));
  }
  auto position = static_cast<off_t>(range.position + range_sent_);
  const ssize_t sent = ::sendfile(socket, range.inode->descriptor().number(), &position, rest);
  // Another program has cut the file.
  if (sent == 0) return std::make_error_code(std::errc::io_error);
  return bytes_written(sent);
}

void Outbox::drop(std::size_t size) {
  size_ -= size;
  if (const SharedRange* range = range_in(pieces_.front())) {
    range_sent_ += size;
    if (range_sent_ < range->size) return;
    range_sent_ = 0;
    --ranges_;
    return pieces_.pop_front();
  }
  while (size > 0 && size >= pieces_.front().size()) {
    size -= pieces_.front().size();
    pieces_.pop_front();
  }
  if (size > 0) pieces_.front().remove_prefix(size);
}

}  // namespace faultline::host
