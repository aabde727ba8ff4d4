#include "core/zookeeper/client_session.hpp"

#include "core/runtime/assert.hpp"

namespace faultline::zookeeper {
namespace {

constexpr std::size_t max_reply_bytes = 64 << 20;
constexpr Backoff reconnect_backoff{100ms, 1s};
/// A Client numbers its own requests from 1.
constexpr std::int32_t probe_xid = 0;

}  // namespace

ClientSession::ClientSession(Runtime& runtime, ClientOptions options, Handlers handlers)
    : runtime_(runtime),
      servers_(std::move(options.servers)),
      handlers_(std::move(handlers)),
      credentials_(std::move(options.resume)),
      timeout_(to_wire(options.session_timeout)),
      reconnect_(runtime, reconnect_backoff, [this] { connect(); }),
      silence_(runtime.clock(), [this] { disconnect("it is silent"); }),
      ping_(runtime.clock(), [this] { send(frame_of(RequestHeader{ping_xid, OpCode::ping})); }),
      close_deadline_(runtime.clock(), [this] { end(); }) {
  FAULTLINE_ASSERT(!servers_.empty(), "a ZooKeeper client needs a server");
}

void ClientSession::start() {
  server_ = runtime_.random().below(servers_.size());
  last_heard_ = runtime_.clock().now();
  connect();
}

void ClientSession::submit(Request request) {
  if (state_ == State::ended) return handlers_.on_reply(Error::session_expired, {});
  if (request.header.code == OpCode::close_session) {
    close_deadline_.expire_by(runtime_.clock().now() + timeout_);
  }
  waiting_.push_back(std::move(request));
  send_waiting();
  if (state_ == State::connected && runtime_.perturbed("broker.zookeeper-connection-drops")) {
    disconnect("the connection dropped");
  }
}

void ClientSession::connect() {
  state_ = State::connecting;
  server_ = (server_ + 1) % servers_.size();
  channel_.emplace(
      runtime_, runtime_.network().connect(servers_[server_]), max_reply_bytes,
      wire::Channel::Handlers{
          .on_frame =
              [this](Payload frame) {
                last_heard_ = runtime_.clock().now();
                if (state_ == State::connecting) return on_handshake(std::move(frame));
                on_reply(std::move(frame));
              },
          .on_closed = [this](std::error_code) { disconnect("the connection closed"); }});
  silence_.start(timeout_ / std::ssize(servers_));

  // An ensemble that has lost its disks would refuse our zxid for ever, without a word. So once the
  // session is overdue we claim none, and compare zxids ourselves after a sync.
  probing_ = last_seen_ != Zxid() && runtime_.clock().now() - last_heard_ > timeout_;
  channel_->send(frame_of(ConnectRequest{.last_seen = probing_ ? Zxid() : last_seen_,
                                         .timeout = to_wire(timeout_),
                                         .session = credentials_}));
}

void ClientSession::on_handshake(Payload frame) {
  const auto response = wire::decode<ConnectResponse>(std::move(frame), jute);
  if (!response) return disconnect("its handshake is malformed");
  if (response->timeout <= Millis::zero()) return end();

  state_ = State::connected;
  credentials_ = response->session;
  timeout_ = response->timeout;
  reconnect_.reset();
  silence_.start(patience());
  ping_.start(ping_interval());
  handlers_.on_session_event(SessionEvent::Type::connected, credentials_);

  if (probing_) {
    runtime_.probe("zookeeper.overdue-session-survives");
    send(frame_of(RequestHeader{probe_xid, OpCode::sync}, std::string("/")));
  }
  for (const SetWatches& renewal : watches_.renewals(last_seen_)) {
    runtime_.probe("zookeeper.watches-renewed");
    send(frame_of(RequestHeader{set_watches_xid, OpCode::set_watches}, renewal));
  }
  send_waiting();
}

void ClientSession::on_reply(Payload frame) {
  silence_.start(patience());
  const auto header = take_header<ReplyHeader>(frame);
  if (!header) return disconnect("its reply is malformed");
  if (header->error == Error::session_moved) return disconnect("the session has moved");
  // The next handshake tells whether it has. Until then, what is in flight is simply unknown.
  if (header->error == Error::session_expired) return disconnect("the session is closing");

  // These leave `last_seen_` alone: it may pass a change only once all watches are set again.
  switch (header->xid) {
    case watch_event_xid: return on_watch_notification(std::move(frame));
    case ping_xid:
    case set_watches_xid: return;
    case probe_xid:
      if (header->zxid < last_seen_) end();
      return;
    default: return complete(*header, std::move(frame));
  }
}

void ClientSession::on_watch_notification(Payload body) {
  auto notification = wire::decode<WatchNotification>(std::move(body), jute);
  if (!notification) return disconnect("its watch event is malformed");
  if (watches_.fire(notification->event)) handlers_.on_watch_event(std::move(notification->event));
}

void ClientSession::complete(const ReplyHeader& header, Payload body) {
  if (in_flight_.empty() || in_flight_.front().header.xid != header.xid) {
    return disconnect("it replied out of order");
  }
  Request request = std::move(in_flight_.front());
  in_flight_.pop_front();
  last_seen_ = std::max(last_seen_, header.zxid);
  if (request.watched_path) {
    watches_.add(request.header.code, header.error, std::move(*request.watched_path));
  }
  handlers_.on_reply(header.error, std::move(body));
  if (request.header.code == OpCode::close_session) end();
}

void ClientSession::send_waiting() {
  while (state_ == State::connected && !waiting_.empty() && !close_in_flight()) {
    send(in_flight_.emplace_back(std::move(waiting_.front())).frame);
    waiting_.pop_front();
  }
}

void ClientSession::send(Payload frame) {
  channel_->send(std::move(frame));
  ping_.start(ping_interval());
}

void ClientSession::disconnect(std::string_view reason) {
  const bool was_connected = std::exchange(state_, State::disconnected) == State::connected;
  runtime_.log(was_connected ? LogLevel::info : LogLevel::debug, "leaving ZooKeeper at {}: {}",
               servers_[server_], reason);
  // A close is safe to repeat, unlike the rest.
  if (close_in_flight()) {
    waiting_.push_front(std::move(in_flight_.back()));
    in_flight_.pop_back();
  }
  hang_up();
  if (was_connected) handlers_.on_session_event(SessionEvent::Type::disconnected, credentials_);
  reconnect_.later();
}

void ClientSession::hang_up() {
  channel_.reset();
  silence_.stop();
  ping_.stop();
  for (; !in_flight_.empty(); in_flight_.pop_front()) {
    runtime_.probe("zookeeper.request-in-doubt");
    handlers_.on_reply(Error::connection_loss, {});
  }
}

void ClientSession::end() {
  state_ = State::ended;
  reconnect_.reset();
  close_deadline_.stop();
  hang_up();
  for (; !waiting_.empty(); waiting_.pop_front()) handlers_.on_reply(Error::session_expired, {});
  handlers_.on_session_event(SessionEvent::Type::expired, credentials_);
}

bool ClientSession::close_in_flight() const {
  return !in_flight_.empty() && in_flight_.back().header.code == OpCode::close_session;
}

}  // namespace faultline::zookeeper
