#pragma once

#include <deque>

#include "core/runtime/retry.hpp"
#include "core/wire/channel.hpp"
#include "core/zookeeper/client.hpp"
#include "core/zookeeper/client_watches.hpp"

namespace faultline::zookeeper {

/// The half of a Client that lives on the side loop: it finds a server, keeps the session alive,
/// and answers each request exactly once, in order.
class ClientSession {
 public:
  struct Request {
    RequestHeader header;
    Payload frame;
    /// Set for a read that asks for a watch.
    std::optional<std::string> watched_path;
  };

  /// None of them may call back into the session.
  struct Handlers {
    std::function<void(Error, Payload)> on_reply;
    std::function<void(SessionEvent::Type, Credentials)> on_session_event;
    std::function<void(WatchEvent)> on_watch_event;
  };

  /// Does nothing with `runtime` until start(), so it can be built on the main loop.
  ClientSession(Runtime& runtime, ClientOptions options, Handlers handlers);

  void start();
  void submit(Request request);

 private:
  enum class State { disconnected, connecting, connected, ended };

  void connect();
  void on_handshake(Payload frame);
  void on_reply(Payload frame);
  void on_watch_notification(Payload body);
  void complete(const ReplyHeader& header, Payload body);

  void send_waiting();
  void send(Payload frame);
  void disconnect(std::string_view reason);
  void hang_up();
  void end();

  bool close_in_flight() const;
  /// How long a server may stay silent, leaving a third of the time-out to find another.
  Duration patience() const { return timeout_ * 2 / 3; }
  Duration ping_interval() const { return std::min<Duration>(timeout_ / 3, 10s); }

  Runtime& runtime_;
  std::vector<Endpoint> servers_;
  std::size_t server_ = 0;
  Handlers handlers_;
  Credentials credentials_;
  Duration timeout_;

  State state_ = State::disconnected;
  std::optional<wire::Channel> channel_;
  Zxid last_seen_;
  Instant last_heard_;
  /// Whether this connection was made without naming `last_seen_`.
  bool probing_ = false;
  std::deque<Request> waiting_;
  std::deque<Request> in_flight_;
  ClientWatches watches_;

  Retry reconnect_;
  Timer silence_;
  Timer ping_;
  Timer close_deadline_;
};

}  // namespace faultline::zookeeper
