#include "scenarios/cluster/simulated/tap.hpp"

#include <deque>

#include "core/broker/caller.hpp"
#include "core/runtime/scope.hpp"
#include "core/wire/messages/api_versions.hpp"
#include "core/wire/messages/produce.hpp"
#include "scenarios/checks/guests.hpp"

namespace faultline::scenario {
namespace {

constexpr std::size_t size_bytes = sizeof(std::uint32_t);

/// Of the next frame in `stream`, without the bytes that give it. None until those have come.
std::optional<std::size_t> next_frame_size(const Payload& stream) {
  std::array<std::uint8_t, size_bytes> prefix{};
  if (stream.size() < prefix.size()) return std::nullopt;
  stream.peek(prefix);
  return load_big_endian<std::uint32_t>(prefix.data());
}

std::optional<Payload> take_frame(Payload& stream) {
  const auto size = next_frame_size(stream);
  if (!size || stream.size() < size_bytes + *size) return std::nullopt;
  return stream.take(size_bytes + *size);
}

Payload without_size(Payload frame) {
  frame.drop(size_bytes);
  return frame;
}

/// All requests are answered but writes with acks=0.
bool is_answered(const wire::RequestHeader& header, wire::Decoder frame) {
  if (header.api_key != wire::ApiKey::produce) return true;
  wire::skip_to_request_body(frame, wire::ProduceRequest::api, header.api_version);
  wire::ProduceRequest start;
  frame(start.transactional_id, start.acks);
  return start.acks != 0;
}

class Tap final : public Connection, private Connection::Receiver {
 public:
  Tap(std::unique_ptr<Connection> line, ReplyFaults& faults, Guests& guests, GuestClock clock,
      std::string host, std::size_t max_request_bytes)
      : line_(std::move(line)),
        faults_(faults),
        guests_(guests),
        clock_(std::move(clock)),
        number_(clock_ ? guests.connected() : GuestLine()),
        client_(std::move(host)),
        broker_(line_->peer_host()),
        max_request_bytes_(max_request_bytes) {}

  void start(Connection::Receiver& receiver) override {
    receiver_ = &receiver;
    line_->start(*this);
  }

  void send(Payload data) override {
    if (!line_) return;
    requests_.append(std::move(data));
    Payload passed;
    while (!given_up_) {
      given_up_ = next_frame_size(requests_) > max_request_bytes_;
      auto frame = given_up_ ? std::nullopt : take_frame(requests_);
      if (!frame) break;
      passed.append(pass_request(std::move(*frame)));
    }
    if (given_up_) passed.append(std::exchange(requests_, {}));
    line_->send(std::move(passed));
  }

  std::size_t unsent_bytes() const override { return line_ ? line_->unsent_bytes() : 0; }
  void set_reading(bool reading) override {
    if (line_) line_->set_reading(reading);
  }
  std::string peer_host() const override { return broker_; }

 private:
  struct Pending {
    wire::RequestHeader header;
    Refusal refusal;
    Guests::Sequel sequel;
  };

  /// What the broker gets for `request`.
  Payload pass_request(Payload request) {
    wire::Decoder frame(without_size(request), {});
    frame.limit_elements(broker::max_request_elements);
    auto header = wire::decode_request_header(frame);
    given_up_ = !header;
    if (!header) return request;
    Guests::Sequel sequel = clock_ ? guests_.sent(number_, *header, frame, clock_()) : nullptr;
    if (!is_answered(*header, frame)) return request;
    Pending& pending = pending_.emplace_back(Pending{std::move(*header), {}, std::move(sequel)});
    const Fault* fault = strike(FaultKind::error_response, pending);
    if (fault != nullptr) pending.refusal = refusal_of(pending.header, frame, fault->error);
    if (!pending.refusal || reaches_the_broker(*fault)) return request;
    // A request without any effect takes its place, so that the refusal comes in its turn, and only
    // from a broker that can be reached.
    return wire::encode_request(wire::ApiVersionsRequest(), 0, pending.header.correlation_id, "");
  }

  void on_data(Payload data) override {
    replies_.append(std::move(data));
    Payload passed;
    bool dropped = false;
    while (!pending_.empty()) {
      auto reply = take_frame(replies_);
      if (!reply) break;
      Pending answered = std::move(pending_.front());
      pending_.pop_front();
      dropped = !answered.refusal && strike(FaultKind::drop_response, answered) != nullptr;
      if (dropped) break;
      if (answered.refusal) reply = answered.refusal(without_size(*reply));
      if (answered.sequel) answered.sequel(without_size(*reply));
      passed.append(std::move(*reply));
    }
    // Replies come in order, so a client cannot lose one and keep its connection.
    if (dropped) line_.reset();
    const Lifeline::Watch self(lifeline_);
    if (!passed.empty()) receiver_->on_data(std::move(passed));
    if (dropped && !self.gone()) on_closed(std::make_error_code(std::errc::connection_reset));
  }

  void on_closed(std::error_code error) override {
    line_.reset();
    receiver_->on_closed(error);
  }
  void on_drained() override { receiver_->on_drained(); }

  const Fault* strike(FaultKind kind, const Pending& pending) {
    return faults_.strike(kind, {pending.header, client_, broker_});
  }

  /// Null once it has closed.
  std::unique_ptr<Connection> line_;
  ReplyFaults& faults_;
  Guests& guests_;
  GuestClock clock_;
  GuestLine number_;
  std::string client_;
  std::string broker_;
  std::size_t max_request_bytes_;
  Connection::Receiver* receiver_ = nullptr;
  /// The start of a frame, each way.
  Payload requests_;
  Payload replies_;
  std::deque<Pending> pending_;
  /// The client has sent what is no request. The broker gets the rest unread, and hangs up.
  bool given_up_ = false;
  Lifeline lifeline_;
};

}  // namespace

decltype(sim::ProcessOptions::on_connect) tapping(const Stage& stage, ReplyFaults& faults,
                                                  std::string host, GuestClock guest) {
  return [&stage, &faults, host = std::move(host), guest = std::move(guest)](
             const Endpoint& /*peer*/, std::unique_ptr<Connection> line) {
    return std::make_unique<Tap>(std::move(line), faults, stage.judge.guests(), guest, host,
                                 stage.scenario.cluster.broker.socket_request_max_bytes);
  };
}

}  // namespace faultline::scenario
