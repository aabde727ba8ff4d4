#include "core/broker/caller.hpp"

#include "core/broker/api_table.hpp"
#include "core/broker/node.hpp"
#include "core/settings/text.hpp"

namespace faultline::broker {

Caller::Caller(Node& node, const ApiTable& apis, Audience audience,
               std::unique_ptr<Connection> connection, std::function<void()> on_gone)
    : node_(node),
      apis_(apis),
      audience_(audience),
      host_("/" + connection->peer_host()),
      on_gone_(std::move(on_gone)),
      timer_(node.runtime.clock(), [this] { on_timer(); }) {
  channel_.emplace(
      node.runtime, std::move(connection), node.settings.socket_request_max_bytes,
      wire::Channel::Handlers{.on_frame = [this](Payload frame) { on_frame(std::move(frame)); },
                              .on_closed = [this](std::error_code error) { on_closed(error); },
                              .on_drained = [this] { resume_if_free(); }});
  timer_.start(node.settings.connections_max_idle);
}

replication::FetchSession& Caller::fetch_session() {
  if (!fetch_session_) {
    fetch_session_.emplace(node_.runtime, node_.replicas, node_.settings.fetch_max_bytes);
  }
  return *fetch_session_;
}

void Caller::on_frame(Payload frame) {
  node_.runtime.charge(Work::request);
  busy_ = true;
  timer_.start(node_.settings.connections_max_idle);
  wire::Decoder decoder(std::move(frame), {});
  if (audience_ == Audience::clients) decoder.limit_elements(max_request_elements);
  auto header = wire::decode_request_header(decoder);
  if (!header) return hang_up("a malformed request header");
  header_ = std::move(*header);
  apis_.dispatch(*this, decoder);
  if (channel_ && (busy_ || channel_->unsent_bytes() > 0)) channel_->pause();
}

void Caller::on_closed(std::error_code error) {
  if (error == std::errc::message_size) {
    return hang_up("a frame over socket.request.max.bytes, or TLS or another protocol");
  }
  const auto on_gone = on_gone_;
  on_gone();
}

void Caller::send(Payload frame) {
  channel_->send(std::move(frame));
  reply_nothing();
}

void Caller::reply_nothing() {
  busy_ = false;
  expire_ = {};
  scope_.cancel_all();
  timer_.start(node_.settings.connections_max_idle);
  resume_if_free();
}

void Caller::resume_if_free() {
  if (!busy_ && channel_->unsent_bytes() == 0) channel_->resume();
}

void Caller::hang_up(std::string_view why) {
  node_.runtime.log(LogLevel::info, "closing a connection of client {}: {}",
                    quote(header_.client_id.value_or("")), why);
  channel_.reset();
  timer_.stop();
  scope_.cancel_all();
  scope_.keep(node_.runtime.clock().soon(on_gone_));
}

void Caller::set_timeout(Duration timeout, Callback<> expire) {
  expire_ = std::move(expire);
  timer_.start(std::min(timeout, node_.settings.connections_max_idle));
}

void Caller::on_timer() {
  if (expire_.pending()) return expire_();
  hang_up("idle for connections.max.idle.ms");
}

}  // namespace faultline::broker
