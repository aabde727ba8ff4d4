#include "core/client/broker_connection.hpp"

#include <algorithm>
#include <iterator>

namespace faultline::client {

BrokerConnection::BrokerConnection(Runtime& runtime, Endpoint endpoint,
                                   const ClientSettings& settings, std::function<void()> on_change)
    : runtime_(runtime),
      endpoint_(std::move(endpoint)),
      client_id_(settings.client_id),
      reconnect_backoff_{settings.reconnect_backoff,
                         std::max(settings.reconnect_backoff, settings.reconnect_backoff_max)},
      setup_timeout_{settings.socket_connection_setup_timeout,
                     std::max(settings.socket_connection_setup_timeout,
                              settings.socket_connection_setup_timeout_max)},
      max_idle_(settings.connections_max_idle),
      on_change_(std::move(on_change)),
      state_ends_at_(runtime.clock().now()),
      timer_(runtime.clock(), [this] { on_timer(); }) {}

void BrokerConnection::connect() {
  if (state_ != State::closed) return;
  if (runtime_.clock().now() >= state_ends_at_) return open();
  state_ = State::backing_off;
  timer_.expire_by(state_ends_at_);
}

void BrokerConnection::disconnect() {
  for (auto& exchange : close()) fail_soon(std::move(exchange), std::errc::connection_aborted);
}

void BrokerConnection::move_to(const Endpoint& endpoint) {
  if (endpoint == endpoint_) return;
  disconnect();
  endpoint_ = endpoint;
  failures_ = 0;
  failed_at_.reset();
}

void BrokerConnection::submit(std::unique_ptr<Exchange> exchange, Duration timeout) {
  exchange->deadline = runtime_.clock().now() + timeout;
  timer_.expire_by(exchange->deadline);
  if (ready()) return transmit(std::move(exchange));
  waiting_.push_back(std::move(exchange));
  connect();
}

void BrokerConnection::transmit(std::unique_ptr<Exchange> exchange) {
  const auto version = common_version(exchange->api);
  if (!version) return fail_soon(std::move(exchange), std::errc::not_supported);
  exchange->version = *version;
  exchange->correlation_id = take_correlation_id();

  runtime_.charge(Work::request);
  wire::Encoder frame =
      wire::begin_request(exchange->api, *version, exchange->correlation_id, client_id_);
  exchange->encode(frame);
  channel_->send(frame.finish());

  if (exchange->reply == Reply::expected) return sent_.push_back(std::move(exchange));
  unwritten_.push_back(std::move(exchange));
  scope_.keep(runtime_.clock().soon([this] { finish_written(); }));
}

std::optional<std::int16_t> BrokerConnection::common_version(const wire::Api& api) const {
  const auto theirs =
      std::ranges::find(broker_versions_, api.key, &wire::ApiVersionsResponse::ApiVersion::api_key);
  if (theirs == broker_versions_.end()) return std::nullopt;
  const std::int16_t highest = std::min(api.max_version, theirs->max_version);
  if (highest < std::max(api.min_version, theirs->min_version)) return std::nullopt;
  return highest;
}

std::int32_t BrokerConnection::take_correlation_id() {
  correlation_id_ = correlation_id_ == INT32_MAX ? 0 : correlation_id_ + 1;
  return correlation_id_;
}

void BrokerConnection::open() {
  channel_.emplace(runtime_, runtime_.network().connect(endpoint_), INT32_MAX,
                   wire::Channel::Handlers{
                       .on_frame =
                           [this](Payload bytes) {
                             if (ready()) return on_response(std::move(bytes));
                             on_versions(std::move(bytes));
                           },
                       .on_closed =
                           [this](std::error_code error) {
                             fail(error ? error : make_error_code(std::errc::connection_reset));
                           },
                       .on_drained = [this] { finish_written(); }});
  enter(State::negotiating, setup_timeout_.pause(failures_ + 1, runtime_.random()));
  ask_for_versions(wire::ApiVersionsRequest::api.max_version);
}

void BrokerConnection::ask_for_versions(std::int16_t version) {
  negotiating_at_ = version;
  const wire::ApiVersionsRequest request{.client_software_name = "faultline",
                                         .client_software_version = "0"};
  channel_->send(wire::encode_request(request, version, take_correlation_id(), client_id_));
}

void BrokerConnection::on_versions(Payload bytes) {
  constexpr const wire::Api& api = wire::ApiVersionsRequest::api;
  wire::Decoder frame(std::move(bytes), {});
  const bool paired = wire::decode_response_header(frame, api, negotiating_at_) == correlation_id_;

  // A broker that lacks our version refuses in the layout of version 0, and names its own.
  wire::Decoder lookahead = frame;
  const bool refused =
      wire::decode_body<wire::ErrorCode>(lookahead) == wire::ErrorCode::unsupported_version;
  if (refused) frame.set_format(api.format(0));
  auto response = wire::decode_body<wire::ApiVersionsResponse>(frame);
  if (!paired || !response) return fail(make_error_code(std::errc::bad_message));
  broker_versions_ = std::move(response->api_keys);
  if (response->error_code != wire::ErrorCode::none) {
    const std::int16_t fallback = common_version(api).value_or(0);
    if (refused && fallback < negotiating_at_) return ask_for_versions(fallback);
    return fail(make_error_code(std::errc::not_supported));
  }

  enter(State::ready, max_idle_);
  failures_ = 0;
  failed_at_.reset();
  for (auto& exchange : std::exchange(waiting_, {})) {
    if (exchange->wanted()) transmit(std::move(exchange));
  }
  announce_change();
}

void BrokerConnection::on_response(Payload bytes) {
  wire::Decoder frame(std::move(bytes), {});
  const auto answers = [&](Exchange& oldest) {
    const std::int32_t id = wire::decode_response_header(frame, oldest.api, oldest.version);
    return id == oldest.correlation_id && oldest.decode(frame);
  };
  if (sent_.empty() || !answers(*sent_.front())) {
    return fail(make_error_code(std::errc::bad_message));
  }
  enter(State::ready, max_idle_);
  const auto exchange = std::move(sent_.front());
  sent_.pop_front();
  exchange->succeed();
}

void BrokerConnection::finish_written() {
  const Lifeline::Watch self(lifeline_);
  // A callback may send again, and what it sends must not finish in this call.
  for (std::size_t left = unwritten_.size(); left > 0; --left) {
    if (unwritten_.empty() || channel_->unsent_bytes() > 0) return;
    enter(State::ready, max_idle_);
    const auto exchange = std::move(unwritten_.front());
    unwritten_.pop_front();
    exchange->succeed();
    if (self.gone()) return;
  }
}

void BrokerConnection::enter(State state, Duration at_most) {
  state_ = state;
  state_ends_at_ = runtime_.clock().now() + at_most;
  timer_.expire_by(state_ends_at_);
}

void BrokerConnection::on_timer() {
  const Instant now = runtime_.clock().now();
  Instant earliest = Instant::max();
  for (const Exchanges* queue : {&waiting_, &sent_, &unwritten_}) {
    for (const auto& exchange : *queue) earliest = std::min(earliest, exchange->deadline);
  }
  if (earliest <= now) {
    runtime_.probe("client.request-times-out");
    return fail(make_error_code(std::errc::timed_out));
  }
  if (in_flight() > 0) timer_.start_at(earliest);

  if (now < state_ends_at_) return timer_.expire_by(state_ends_at_);
  if (state_ == State::backing_off) return open();
  if (state_ == State::negotiating) return fail(make_error_code(std::errc::timed_out));
  if (in_flight() == 0) close();
}

BrokerConnection::Exchanges BrokerConnection::close() {
  channel_.reset();
  state_ = State::closed;
  state_ends_at_ = runtime_.clock().now();
  timer_.stop();
  Exchanges all;
  for (Exchanges* queue : {&sent_, &unwritten_, &waiting_}) {
    std::ranges::move(*queue, std::back_inserter(all));
    queue->clear();
  }
  return all;
}

void BrokerConnection::fail(std::error_code error) {
  runtime_.log(failures_ == 0 ? LogLevel::info : LogLevel::debug, "connection to {} failed: {}",
               endpoint_, error.message());
  // A request that times out during a pause must not start the pause again, or requests with a
  // shorter time-out would keep the connection from ever being tried.
  const auto pause_ends_at =
      state_ == State::backing_off ? std::optional(state_ends_at_) : std::nullopt;
  const Exchanges failed = close();
  failed_at_ = runtime_.clock().now();
  state_ends_at_ = pause_ends_at
                       ? *pause_ends_at
                       : *failed_at_ + reconnect_backoff_.pause(++failures_, runtime_.random());

  const Lifeline::Watch self(lifeline_);
  for (const auto& exchange : failed) {
    exchange->fail(error);
    if (self.gone()) return;
  }
  announce_change();
}

void BrokerConnection::fail_soon(std::unique_ptr<Exchange> exchange, std::errc error) {
  scope_.keep(runtime_.clock().soon(
      [failed = std::move(exchange), error] { failed->fail(make_error_code(error)); }));
}

void BrokerConnection::announce_change() {
  const auto on_change = on_change_;  // a copy, since the call may destroy this connection
  if (on_change) on_change();
}

wire::ErrorCode to_kafka_error(std::error_code error) {
  if (error == std::errc::timed_out) return wire::ErrorCode::request_timed_out;
  if (error == std::errc::not_supported) return wire::ErrorCode::unsupported_version;
  return wire::ErrorCode::network_exception;
}

}  // namespace faultline::client
