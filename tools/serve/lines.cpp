#include "tools/serve/lines.hpp"

#include "scenarios/cluster/simulated/deployment.hpp"

namespace faultline::serve {
namespace {

/// From the start of a connection's first request. None until enough has come, and empty if the
/// client gives no id or sends something else.
std::optional<std::string> client_id_in(Payload opening, std::int64_t max_request_bytes) {
  // The frame's size, API key, version, correlation id, and the length of the id.
  std::array<std::uint8_t, 14> fixed{};
  if (opening.size() < sizeof(std::int32_t)) return std::nullopt;
  opening.peek(std::span(fixed).first(std::min(fixed.size(), opening.size())));
  const std::int64_t size = load_big_endian<std::int32_t>(fixed.data());
  const std::int64_t room = size + std::int64_t{sizeof(std::int32_t)} - std::ssize(fixed);
  if (room <= 0 || size > max_request_bytes) return "";
  if (opening.size() < fixed.size()) return std::nullopt;
  const auto length = load_big_endian<std::int16_t>(&fixed[12]);
  if (length <= 0 || length > room) return "";
  opening.drop(fixed.size());
  if (std::cmp_less(opening.size(), length)) return std::nullopt;
  return std::string(opening.take_contiguous(length).text());
}

}  // namespace

class Lines::Line final : private Connection::Receiver {
 public:
  Line(Lines& lines, LineId id, BrokerId broker) : lines_(lines), id_(id), broker_(broker) {}

  void send(const Bytes& data) {
    if (connection_) return process_->execute([&] { connection_->send(data); });
    opening_.append(data);
    const BrokerSettings& settings = lines_.run_.stage().scenario.cluster.broker;
    const auto client_id = client_id_in(opening_, settings.socket_request_max_bytes);
    if (!client_id) return;
    process_ = &lines_.run_.cluster().outside().process_of(*client_id);
    process_->execute([this] { dial(); });
  }

  void set_reading(bool reading) {
    if (connection_ && !hung_up_) process_->execute([&] { connection_->set_reading(reading); });
  }

  void hang_up() {
    if (!connection_) return end();
    process_->execute([this] {
      connection_->set_reading(false);
      hung_up_ = true;
      end_if_all_is_sent();
    });
  }

  bool backed_up() const { return connection_ && connection_->unsent_bytes() > 0; }

 private:
  void dial() {
    Runtime& runtime = process_->runtime();
    connection_ = runtime.network().connect(lines_.brokers_[scenario::index_of(broker_)]);
    connection_->start(*this);
    connection_->send(std::exchange(opening_, {}));
    handshake_ = runtime.clock().after(lines_.handshake_, [this] { end_if_all_is_sent(); });
  }

  /// The client has been told that it is connected and that its bytes are on their way, so closing
  /// must not take them back. With acks=0 that would lose records.
  void end_if_all_is_sent() {
    if (hung_up_ && !handshake_.pending() && !backed_up()) end();
  }
  void end() { lines_.lines_.erase(LineId{id_}); }

  Egress* listener() const { return hung_up_ ? nullptr : lines_.egress_; }

  void on_data(Payload data) override {
    if (Egress* egress = listener()) egress->deliver(id_, std::move(data));
  }
  void on_drained() override {
    if (Egress* egress = listener()) egress->drained(id_);
    end_if_all_is_sent();
  }
  void on_closed(std::error_code error) override {
    const bool reset = error || !lines_.run_.cluster().running(scenario::index_of(broker_));
    if (Egress* egress = listener()) egress->closed(id_, reset);
    end();
  }

  Lines& lines_;
  LineId id_;
  BrokerId broker_;
  /// What came before the client had said who it is. Until then the next two are null.
  Payload opening_;
  sim::Process* process_ = nullptr;
  std::unique_ptr<Connection> connection_;
  Handle handshake_;
  bool hung_up_ = false;
};

Lines::Lines(scenario::SimulatedRun& run)
    : run_(run), brokers_(bootstrap_servers(run.stage().scenario.cluster)) {
  const scenario::NetworkSpec& network = run.stage().scenario.cluster.network;
  handshake_ = 2 * (std::max(network.latency, network.cross_rack_latency) + network.jitter) + 1ms;
}

Lines::~Lines() = default;

void Lines::take(const Arrival& arrival) {
  using enum Arrival::Kind;
  const LineId id = arrival.subject;
  if (arrival.kind == connect && scenario::index_of(arrival.broker) < brokers_.size()) {
    lines_.emplace(id, std::make_unique<Line>(*this, id, arrival.broker));
  }
  const auto found = lines_.find(id);
  if (found == lines_.end()) return;
  Line& line = *found->second;
  switch (arrival.kind) {
    case bytes: return line.send(arrival.data);
    case hang_up: return line.hang_up();
    case stall: return line.set_reading(false);
    case resume: return line.set_reading(true);
    default: return;
  }
}

void Lines::hang_up_all() {
  for (auto next = lines_.begin(); next != lines_.end();) (next++)->second->hang_up();
}

bool Lines::backed_up(LineId line) const {
  const auto found = lines_.find(line);
  return found != lines_.end() && found->second->backed_up();
}

}  // namespace faultline::serve
