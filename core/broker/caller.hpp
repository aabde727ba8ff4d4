#pragma once

#include <functional>
#include <optional>

#include "core/replication/fetch_session.hpp"
#include "core/runtime/timer.hpp"
#include "core/wire/channel.hpp"
#include "core/wire/headers.hpp"

namespace faultline::broker {

class ApiTable;
struct Node;

/// In all the arrays of one request from a client.
inline constexpr std::size_t max_request_elements = 200'000;

enum class Audience { clients, brokers };

/// One accepted connection. As in Kafka it has one request in hand at a time, and the next is not
/// read until the reply has left, which keeps replies in order and bounds what a peer can cost.
///
/// A handler ends its request with exactly one of reply(), reply_nothing() and hang_up(), at once
/// or later. Whatever it put in scope() is cancelled then, or when the peer goes.
class Caller {
 public:
  /// `on_gone` is expected to destroy the caller.
  Caller(Node& node, const ApiTable& apis, Audience audience,
         std::unique_ptr<Connection> connection, std::function<void()> on_gone);

  Audience audience() const { return audience_; }
  /// With a slash in front, as Kafka shows a client's host.
  const std::string& host() const { return host_; }
  const wire::RequestHeader& header() const { return header_; }
  std::int16_t version() const { return header_.api_version; }
  Scope& scope() { return scope_; }
  replication::FetchSession& fetch_session();

  template <class Request>
  void reply(const typename Request::Response& response) {
    reply<Request>(response, version());
  }
  template <class Request>
  void reply(const typename Request::Response& response, std::int16_t in_version) {
    send(wire::encode_response<Request>(response, in_version, header_.correlation_id));
  }
  template <class Request>
  Callback<typename Request::Response> reply_callback() {
    Callback<typename Request::Response> callback =
        [this](const typename Request::Response& response) { reply<Request>(response); };
    scope_.keep(callback.handle());
    return callback;
  }
  void reply_nothing();
  void hang_up(std::string_view why);

  /// Runs `expire` if the request is still open after `timeout`.
  void set_timeout(Duration timeout, Callback<> expire);

 private:
  void on_frame(Payload frame);
  void on_closed(std::error_code error);
  void send(Payload frame);
  void resume_if_free();
  void on_timer();

  Node& node_;
  const ApiTable& apis_;
  Audience audience_;
  std::string host_;
  std::function<void()> on_gone_;
  std::optional<wire::Channel> channel_;
  std::optional<replication::FetchSession> fetch_session_;

  bool busy_ = false;
  wire::RequestHeader header_;
  Callback<> expire_;
  /// The request's time-out if it has one, and otherwise connections.max.idle.ms.
  Timer timer_;
  Scope scope_;
};

}  // namespace faultline::broker
