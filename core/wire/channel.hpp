#pragma once

#include <functional>
#include <memory>

#include "core/runtime/runtime.hpp"
#include "core/runtime/scope.hpp"

namespace faultline::wire {

/// A connection that carries frames, each an int32 size and that many bytes, as both Kafka and
/// ZooKeeper use. Dropping it closes the connection.
class Channel final : private Connection::Receiver {
 public:
  /// Each runs from the event loop, and may destroy the channel.
  struct Handlers {
    /// A whole frame, without its size.
    std::function<void(Payload)> on_frame;
    /// The last call. A frame over the limit gives std::errc::message_size.
    std::function<void(std::error_code)> on_closed;
    /// Optional: unsent_bytes() has fallen back to zero.
    std::function<void()> on_drained;
  };

  Channel(Runtime& runtime, std::unique_ptr<Connection> connection, std::size_t max_frame_bytes,
          Handlers handlers);
  Channel(const Channel&) = delete;

  /// `frame` comes from Encoder::framed.
  void send(Payload frame);
  std::size_t unsent_bytes() const { return connection_ ? connection_->unsent_bytes() : 0; }

  /// Holds frames back until resume(). Only a little more is read ahead, so the peer stalls.
  void pause() { paused_ = true; }
  void resume();

 private:
  void on_data(Payload data) override;
  void on_closed(std::error_code error) override;
  void on_drained() override;

  void deliver();
  void set_reading(bool reading);

  Runtime& runtime_;
  std::unique_ptr<Connection> connection_;
  std::size_t max_frame_bytes_;
  /// Shared, so that a handler that destroys the channel does not destroy itself.
  std::shared_ptr<const Handlers> handlers_;
  Payload received_;
  /// Set when the connection has ended, while frames that came before the end wait their turn.
  std::optional<std::error_code> closed_;
  bool paused_ = false;
  bool reading_ = true;
  Handle delivery_;
  Lifeline lifeline_;
};

}  // namespace faultline::wire
