#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/runtime/retry.hpp"
#include "core/settings/client_settings.hpp"
#include "core/wire/channel.hpp"
#include "core/wire/headers.hpp"
#include "core/wire/messages/api_versions.hpp"

namespace faultline::client {

/// Whether the broker answers a request. Only Produce with acks=0 has no reply.
enum class Reply { expected, none };

/// One pipelined connection to one broker. It connects when there is something to send, negotiates
/// versions, and closes when it has been idle for connections.max.idle.ms. The reconnect backoff is
/// built in: what is sent soon after a failure waits for it, so a caller may retry at once.
///
/// A failure ends the connection and fails every request on it, oldest first, and any of them may
/// still take effect. The error is the socket's, or one of these std::errc values:
///
///     timed_out            a request, or the setting up of the connection, took too long
///     connection_reset     the broker closed the connection
///     connection_aborted   disconnect() or move_to()
///     bad_message          a response was malformed
///     not_supported        the broker has no version of this request; only it fails
///
/// Any callback may destroy the connection, which cancels the others.
class BrokerConnection {
 public:
  /// Uses the client id and the connection times of `settings`. `on_change` runs from the event
  /// loop when the connection has become ready, and after it has failed its requests.
  BrokerConnection(Runtime& runtime, Endpoint endpoint, const ClientSettings& settings,
                   std::function<void()> on_change = {});
  BrokerConnection(const BrokerConnection&) = delete;

  /// Sends at the highest version that both sides have. `timeout` runs from now, and includes any
  /// wait for the connection. Dropping the handle withdraws a request that is still waiting for
  /// it. With Reply::none, `done` gets an empty response once the socket has taken the request.
  template <class Request>
  Handle send(const Request& request, Duration timeout,
              Callback<Result<typename Request::Response>> done, Reply reply = Reply::expected) {
    Handle handle = done.handle();
    auto exchange = std::make_unique<ExchangeOf<Request>>(request, std::move(done), reply);
    if (!ready()) exchange->keep_request();
    submit(std::move(exchange), timeout);
    return handle;
  }

  /// Starts to connect without a request, unless that is done or under way.
  void connect();
  /// Closes the connection, and fails its requests after the current handler.
  void disconnect();
  /// Disconnects if `endpoint` is a new address, and uses it from now on.
  void move_to(const Endpoint& endpoint);

  const Endpoint& endpoint() const { return endpoint_; }
  /// Whether a request would leave at once.
  bool ready() const { return state_ == State::ready; }
  std::size_t in_flight() const { return waiting_.size() + sent_.size() + unwritten_.size(); }
  /// When it last failed, unless it has been ready since.
  std::optional<Instant> failed_at() const { return failed_at_; }

 private:
  enum class State { closed, backing_off, negotiating, ready };

  /// A request and its callback, apart from their types.
  struct Exchange {
    Exchange(const wire::Api& of, Reply expecting) : api(of), reply(expecting) {}
    virtual ~Exchange() = default;

    virtual bool wanted() const = 0;
    virtual void encode(wire::Encoder& frame) = 0;
    /// False if the body is malformed.
    virtual bool decode(wire::Decoder& frame) = 0;
    virtual void succeed() = 0;
    virtual void fail(std::error_code error) = 0;

    const wire::Api& api;
    Reply reply;
    std::int16_t version = 0;
    std::int32_t correlation_id = 0;
    Instant deadline;
  };
  using Exchanges = std::deque<std::unique_ptr<Exchange>>;

  template <class Request>
  struct ExchangeOf final : Exchange {
    using Response = typename Request::Response;

    ExchangeOf(const Request& borrowed, Callback<Result<Response>> callback, Reply expecting)
        : Exchange(Request::api, expecting), request(&borrowed), done(std::move(callback)) {}

    void keep_request() { request = &kept.emplace(*request); }
    bool wanted() const override { return done.pending(); }
    void encode(wire::Encoder& frame) override { frame(*std::exchange(request, nullptr)); }
    bool decode(wire::Decoder& frame) override {
      frame(response);
      return frame.ok();
    }
    void succeed() override { done(std::move(response)); }
    void fail(std::error_code error) override { done(error); }

    const Request* request;
    std::optional<Request> kept;
    Response response;
    Callback<Result<Response>> done;
  };

  void submit(std::unique_ptr<Exchange> exchange, Duration timeout);
  void transmit(std::unique_ptr<Exchange> exchange);
  std::optional<std::int16_t> common_version(const wire::Api& api) const;
  std::int32_t take_correlation_id();

  void open();
  void ask_for_versions(std::int16_t version);
  void on_versions(Payload bytes);
  void on_response(Payload bytes);
  void finish_written();

  void enter(State state, Duration at_most);
  void on_timer();
  /// Returns the requests that the connection had.
  Exchanges close();
  void fail(std::error_code error);
  void fail_soon(std::unique_ptr<Exchange> exchange, std::errc error);
  void announce_change();

  Runtime& runtime_;
  Endpoint endpoint_;
  std::string client_id_;
  Backoff reconnect_backoff_;
  Backoff setup_timeout_;
  Duration max_idle_;
  std::function<void()> on_change_;

  State state_ = State::closed;
  std::optional<wire::Channel> channel_;
  std::int16_t negotiating_at_ = 0;
  std::vector<wire::ApiVersionsResponse::ApiVersion> broker_versions_;
  std::int32_t correlation_id_ = 0;

  Exchanges waiting_;    ///< for the connection
  Exchanges sent_;       ///< for their responses
  Exchanges unwritten_;  ///< for the socket, and with no response to come

  int failures_ = 0;
  std::optional<Instant> failed_at_;
  /// When the backoff ends, the set-up times out, or the connection counts as idle.
  Instant state_ends_at_;
  Timer timer_;
  Scope scope_;
  Lifeline lifeline_;
};

/// The Kafka error that stands for a failure of BrokerConnection::send.
wire::ErrorCode to_kafka_error(std::error_code error);

}  // namespace faultline::client
