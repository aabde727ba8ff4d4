#include "core/zookeeper/server/client_connection.hpp"

#include <algorithm>

#include "core/runtime/events.hpp"

namespace faultline::zookeeper {
namespace {

constexpr std::size_t max_queued_requests = 1000;
constexpr std::size_t max_unsent_bytes = 4 << 20;

std::string new_password(Random& random) { return std::string(as_text(random.uuid())); }

}  // namespace

ClientConnection::ClientConnection(Context& context, ConnectionId id,
                                   std::unique_ptr<Connection> connection)
    : context_(context),
      id_(id),
      timeout_(handshake_timeout),
      silence_(context.runtime.clock(), [this] { close(); }) {
  channel_.emplace(
      context.runtime, std::move(connection), max_request_bytes,
      wire::Channel::Handlers{.on_frame = [this](Payload frame) { on_frame(std::move(frame)); },
                              .on_closed = [this](std::error_code) { close(); },
                              .on_drained = [this] { regulate(); }});
  silence_.start(timeout_);
}

void ClientConnection::on_frame(Payload frame) {
  context_.runtime.charge(Work::request);
  if (session_ == SessionId::none) return begin_handshake(std::move(frame));
  const auto header = take_header<RequestHeader>(frame);
  if (!header) return close();
  silence_.start(timeout_);
  context_.upstream.touch(session_);
  enqueue(parse_request(*header, std::move(frame)));
}

void ClientConnection::begin_handshake(Payload frame) {
  const auto request = wire::decode<ConnectRequest>(std::move(frame), jute);
  if (!request) return close();
  // The client would see time run backwards here. It will try another server.
  if (request->last_seen > context_.tree.position().zxid) {
    context_.runtime.probe("zookeeper.client-is-ahead");
    return close();
  }

  channel_->pause();
  if (request->session.id != SessionId::none) {
    return context_.upstream.submit(
        {Submission::Kind::resume_session, id_, request->session.id, {request->session.password}});
  }
  const ZooKeeperSettings& settings = context_.settings;
  const Duration timeout =
      std::min(std::max<Duration>(request->timeout, settings.min_session_timeout),
               settings.max_session_timeout);
  context_.upstream.submit({.kind = Submission::Kind::open_session,
                            .connection = id_,
                            .terms = {new_password(context_.runtime.random()), to_wire(timeout)}});
}

void ClientConnection::finish_handshake(const Ruling& ruling) {
  const Tree::Session* session = context_.tree.find(ruling.session);
  if (ruling.error != Error::ok || session == nullptr) {
    context_.runtime.probe("zookeeper.expired-session-refused");
    send(frame_of(ConnectResponse{}));
    return close();
  }
  session_ = ruling.session;
  timeout_ = session->terms.timeout;
  silence_.start(timeout_);
  send(frame_of(ConnectResponse{.timeout = session->terms.timeout,
                                .session = {session_, session->terms.password}}));
  regulate();
}

void ClientConnection::enqueue(ClientRequest request) {
  if (ends_connection(request.flaw) || request.header.code == OpCode::close_session) {
    expects_requests_ = false;
  }
  ClientRequest& queued = queue_.emplace_back(std::move(request));
  if (queued.submitted_as) {
    context_.upstream.submit({*queued.submitted_as, id_, session_, {}, std::move(queued.ops)});
  }
  answer_local_requests();
}

void ClientConnection::on_ruling(const Ruling& ruling, std::span<const OpResult> results) {
  if (!channel_) return;
  if (session_ == SessionId::none) return finish_handshake(ruling);
  if (queue_.empty()) return close();

  const ClientRequest request = std::move(queue_.front());
  queue_.pop_front();
  if (request.submitted_as == Submission::Kind::write && ruling.error == Error::ok) {
    if (context_.runtime.perturbed("zookeeper.reply-is-lost")) return close();
    context_.runtime.observe(
        event::ZooKeeperWriteAcknowledged{context_.settings.id, ruling.zxid.value});
  }
  send(answer_by_ruling(request, ruling, results));
  if (ends_connection(ruling.error)) {
    context_.runtime.probe("zookeeper.request-outlives-session");
    return close();
  }
  answer_local_requests();
}

void ClientConnection::answer_local_requests() {
  for (; channel_ && !queue_.empty() && !queue_.front().submitted_as; queue_.pop_front()) {
    send(answer_locally(queue_.front(), context_.tree, context_.watches, id_));
    if (ends_connection(queue_.front().flaw)) close();
  }
  regulate();
}

void ClientConnection::regulate() {
  if (!channel_) return;
  if (expects_requests_ && queue_.size() < max_queued_requests &&
      channel_->unsent_bytes() < max_unsent_bytes) {
    channel_->resume();
  } else {
    channel_->pause();
  }
}

void ClientConnection::send(Payload frames) {
  if (channel_) channel_->send(std::move(frames));
}

void ClientConnection::close() {
  if (!channel_) return;
  channel_.reset();
  context_.watches.forget(id_);
  context_.on_closed(id_);
}

}  // namespace faultline::zookeeper
