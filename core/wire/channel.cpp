#include "core/wire/channel.hpp"

#include <array>
#include <utility>

namespace faultline::wire {
namespace {

constexpr std::size_t size_prefix_bytes = sizeof(std::uint32_t);
constexpr std::size_t read_ahead_bytes = 64 * 1024;

}  // namespace

Channel::Channel(Runtime& runtime, std::unique_ptr<Connection> connection,
                 std::size_t max_frame_bytes, Handlers handlers)
    : runtime_(runtime),
      connection_(std::move(connection)),
      max_frame_bytes_(max_frame_bytes),
      handlers_(std::make_shared<const Handlers>(std::move(handlers))) {
  connection_->start(*this);
}

void Channel::send(Payload frame) {
  if (connection_) connection_->send(std::move(frame));
}

void Channel::resume() {
  if (!std::exchange(paused_, false)) return;
  set_reading(true);
  if (!received_.empty() || closed_) delivery_ = runtime_.clock().soon([this] { deliver(); });
}

void Channel::on_data(Payload data) {
  received_.append(std::move(data));
  deliver();
}

void Channel::on_closed(std::error_code error) {
  connection_.reset();
  closed_ = error;
  deliver();
}

void Channel::on_drained() {
  const auto handlers = handlers_;
  if (handlers->on_drained) handlers->on_drained();
}

void Channel::deliver() {
  const auto handlers = handlers_;
  const Lifeline::Watch self(lifeline_);
  while (!paused_ && received_.size() >= size_prefix_bytes) {
    std::array<std::uint8_t, size_prefix_bytes> prefix{};
    received_.peek(prefix);
    const std::size_t size = load_big_endian<std::uint32_t>(prefix.data());
    if (size > max_frame_bytes_) {
      connection_.reset();
      closed_ = std::make_error_code(std::errc::message_size);
      break;
    }
    if (received_.size() < size_prefix_bytes + size) break;
    received_.drop(size_prefix_bytes);
    handlers->on_frame(received_.take(size));
    if (self.gone()) return;
  }
  if (paused_ && received_.size() > read_ahead_bytes) set_reading(false);
  if (closed_ && (!paused_ || received_.empty())) {
    received_ = {};
    handlers->on_closed(*std::exchange(closed_, std::nullopt));
  }
}

void Channel::set_reading(bool reading) {
  if (connection_ && std::exchange(reading_, reading) != reading) connection_->set_reading(reading);
}

}  // namespace faultline::wire
