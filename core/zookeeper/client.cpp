#include "core/zookeeper/client.hpp"

#include <algorithm>

#include "core/runtime/events.hpp"
#include "core/zookeeper/client_session.hpp"

namespace faultline::zookeeper {
namespace {

template <class Reply>
Result<Reply, Error> parse_reply(Error error, Payload body) {
  if (error != Error::ok) return error;
  Reply reply;
  if (!decode_into(reply, std::move(body))) return Error::marshalling_error;
  return reply;
}

template <class Reply>
Callback<Error, Payload> passing_reply_to(Callback<Result<Reply, Error>> done) {
  return [done = std::move(done)](Error error, Payload body) mutable {
    done(parse_reply<Reply>(error, std::move(body)));
  };
}

Callback<Error, Payload> passing_error_to(Callback<Error> done) {
  return [done = std::move(done)](Error error, const Payload&) mutable { done(error); };
}

/// A multi that is refused still has no error in its header: the results tell.
std::optional<MultiError> first_refusal(const std::vector<OpResult>& results) {
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (results[index].error != Error::ok) return MultiError{results[index].error, index};
  }
  return std::nullopt;
}

}  // namespace

Client::Client(Runtime& runtime, ClientOptions options, SessionHandler on_session_event,
               WatchHandler on_watch_event)
    : runtime_(runtime),
      chroot_(options.chroot == "/" ? "" : options.chroot),
      on_session_event_(std::move(on_session_event)),
      on_watch_event_(std::move(on_watch_event)),
      side_loop_(runtime.start_side_loop()) {
  // Makes a handler for the side loop that carries its arguments over to `method` on this one.
  const auto relay_to = [this](auto method) {
    return [this, method](auto... arguments) {
      side_loop_->post_to_main([this, method, ... arguments = std::move(arguments)]() mutable {
        (this->*method)(std::move(arguments)...);
      });
    };
  };
  session_ = std::make_unique<ClientSession>(
      side_loop_->runtime(), std::move(options),
      ClientSession::Handlers{relay_to(&Client::on_reply), relay_to(&Client::on_session_event),
                              relay_to(&Client::on_watch_event)});
  side_loop_->post_to_side([session = session_.get()] { session->start(); });
}

Client::~Client() { side_loop_->stop(); }

template <class Request>
void Client::submit(OpCode code, const Request& request, Completion completion,
                    std::optional<std::string> watched_path) {
  runtime_.charge(Work::request);
  last_xid_ = last_xid_ % INT32_MAX + 1;
  const RequestHeader header{last_xid_, code};
  ClientSession::Request framed{header, frame_of(header, request), std::move(watched_path)};
  completions_.push_back(std::move(completion));
  side_loop_->post_to_side([session = session_.get(), framed = std::move(framed)]() mutable {
    session->submit(std::move(framed));
  });
}

void Client::read(OpCode code, const std::string& path, Watch watch, Completion completion) {
  const ReadRequest request{to_server(path), watch == Watch::yes};
  submit(code, request, std::move(completion),
         request.watch ? std::optional(request.path) : std::nullopt);
}

Handle Client::create(std::string path, std::string data, CreateMode mode,
                      Callback<Result<std::string, Error>> done) {
  Handle handle = done.handle();
  submit(OpCode::create, Op::create(to_server(std::move(path)), std::move(data), mode),
         [this, done = std::move(done)](Error error, Payload body) mutable {
           auto created = parse_reply<std::string>(error, std::move(body));
           if (created) *created = from_server(std::move(*created));
           done(std::move(created));
         });
  return handle;
}

Handle Client::create_chroot(Callback<Error> done) {
  Handle handle = done.handle();
  for (std::size_t end = 1; end < chroot_.size(); ++end) {
    if (chroot_[end] != '/') continue;
    submit(OpCode::create, Op::create(chroot_.substr(0, end), ""), [](Error, const Payload&) {});
  }
  submit(OpCode::create, Op::create(to_server("/"), ""), passing_error_to(std::move(done)));
  return handle;
}

Handle Client::remove(std::string path, std::int32_t version, Callback<Error> done) {
  Handle handle = done.handle();
  submit(OpCode::remove, Op::remove(to_server(std::move(path)), version),
         passing_error_to(std::move(done)));
  return handle;
}

Handle Client::set_data(std::string path, std::string data, std::int32_t version,
                        Callback<Result<Stat, Error>> done) {
  Handle handle = done.handle();
  submit(OpCode::set_data, Op::set_data(to_server(std::move(path)), std::move(data), version),
         passing_reply_to(std::move(done)));
  return handle;
}

Handle Client::multi(std::vector<Op> ops,
                     Callback<Result<std::vector<OpResult>, MultiError>> done) {
  Handle handle = done.handle();
  for (Op& op : ops) op.path = to_server(std::move(op.path));
  auto finish = [this, count = ops.size(), done = std::move(done)](Error error,
                                                                   Payload body) mutable {
    auto reply = parse_reply<Multi<OpResult>>(error, std::move(body));
    if (!reply) return done(MultiError{reply.error()});
    if (reply->steps.size() != count) return done(MultiError{Error::marshalling_error});
    if (const auto refusal = first_refusal(reply->steps)) return done(*refusal);
    for (OpResult& result : reply->steps) result.path = from_server(std::move(result.path));
    done(std::move(reply->steps));
  };
  submit(OpCode::multi, Multi<Op>{std::move(ops)}, std::move(finish));
  return handle;
}

Handle Client::exists(const std::string& path, Watch watch, Callback<Result<Stat, Error>> done) {
  Handle handle = done.handle();
  read(OpCode::exists, path, watch, passing_reply_to(std::move(done)));
  return handle;
}

Handle Client::get_data(const std::string& path, Watch watch,
                        Callback<Result<NodeData, Error>> done) {
  Handle handle = done.handle();
  read(OpCode::get_data, path, watch, passing_reply_to(std::move(done)));
  return handle;
}

Handle Client::get_children(const std::string& path, Watch watch,
                            Callback<Result<std::vector<std::string>, Error>> done) {
  Handle handle = done.handle();
  read(OpCode::get_children, path, watch,
       [done = std::move(done)](Error error, Payload body) mutable {
         auto names = parse_reply<std::vector<std::string>>(error, std::move(body));
         if (names) std::sort(names->begin(), names->end());
         done(std::move(names));
       });
  return handle;
}

Handle Client::sync(Callback<Error> done) {
  Handle handle = done.handle();
  submit(OpCode::sync, to_server("/"), passing_error_to(std::move(done)));
  return handle;
}

Handle Client::close(Callback<> done) {
  Handle handle = done.handle();
  closing_ = true;
  submit(OpCode::close_session, NoBody{},
         [done = std::move(done)](Error, const Payload&) mutable { done(); });
  return handle;
}

void Client::on_reply(Error error, Payload body) {
  Completion completion = std::move(completions_.front());
  completions_.pop_front();
  completion(error, std::move(body));
}

void Client::on_session_event(SessionEvent::Type type, const Credentials& credentials) {
  if (type == SessionEvent::Type::connected && session_id_ == SessionId::none) {
    session_id_ = credentials.id;
    runtime_.observe(event::ZooKeeperSessionEstablished{static_cast<std::int64_t>(credentials.id),
                                                        credentials.password});
  }
  const auto handler = on_session_event_;  // a copy, since the call may destroy this client
  if (handler && !closing_) handler({type, credentials.id});
}

void Client::on_watch_event(WatchEvent event) {
  event.path = from_server(std::move(event.path));
  const auto handler = on_watch_event_;
  if (handler && !closing_) handler(event);
}

std::string Client::to_server(std::string path) const {
  if (chroot_.empty()) return path;
  return path == "/" ? chroot_ : chroot_ + path;
}

std::string Client::from_server(std::string path) const {
  if (chroot_.empty() || !path.starts_with(chroot_)) return path;
  return path == chroot_ ? "/" : path.substr(chroot_.size());
}

}  // namespace faultline::zookeeper
