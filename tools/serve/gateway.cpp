#include "tools/serve/gateway.hpp"

namespace faultline::serve {

/// The real half of a line.
class Gateway::Caller final : private Connection::Receiver {
 public:
  Caller(Gateway& gateway, LineId line, BrokerId broker, std::unique_ptr<Call> call)
      : gateway_(gateway), line_(line), broker_(broker), call_(std::move(call)) {
    gateway_.queue({Arrival::Kind::connect, line, broker});
    (*call_)->start(*this);
  }

  /// Until it sends something, the cluster knows nothing of it.
  bool waits_unseen_at(BrokerId broker) const { return broker_ == broker && !has_spoken_; }

  void set_reading(bool reading) { (*call_)->set_reading(reading); }

  void send(Payload data) {
    (*call_)->send(std::move(data));
    if ((*call_)->unsent_bytes() == 0 || std::exchange(stalled_, true)) return;
    gateway_.queue({Arrival::Kind::stall, line_});
  }

  void close(bool reset) {
    if (reset) call_->reset_when_dropped();
    closing_ = true;
    set_reading(false);
    if (reset || (*call_)->unsent_bytes() == 0) end();
  }

 private:
  void end() { gateway_.callers_.erase(LineId{line_}); }

  void on_data(Payload data) override {
    has_spoken_ = true;
    gateway_.queue({.kind = Arrival::Kind::bytes, .subject = line_, .data = data.flatten()});
  }
  void on_drained() override {
    if (closing_) return end();
    if (std::exchange(stalled_, false)) gateway_.queue({Arrival::Kind::resume, line_});
  }
  void on_closed(std::error_code) override {
    gateway_.queue({Arrival::Kind::hang_up, line_});
    end();
  }

  Gateway& gateway_;
  LineId line_;
  BrokerId broker_;
  std::unique_ptr<Call> call_;
  bool has_spoken_ = false;
  bool stalled_ = false;
  /// The broker has hung up, and the client has yet to take its last bytes.
  bool closing_ = false;
};

Gateway::Gateway(std::deque<Port>& ports, ServedRun& run, std::function<void()> on_news)
    : ports_(ports), run_(run), on_news_(std::move(on_news)) {
  BrokerId broker(0);
  for (Port& port : ports) {
    broker = broker.next();
    port.answer_with([this, broker](std::unique_ptr<Call> call) {
      const LineId line = ++last_line_;
      callers_.emplace(line, std::make_unique<Caller>(*this, line, broker, std::move(call)));
    });
  }
  run_.lines().report_to(this);
}

Gateway::~Gateway() {
  run_.lines().report_to(nullptr);
  for (Port& port : ports_) port.shut();
}

void Gateway::exchange() {
  for (const Arrival& arrival : std::exchange(waiting_, {})) {
    run_.admit(arrival);
    if (!run_.lines().backed_up(arrival.subject)) continue;
    if (Caller* caller = find(arrival.subject)) caller->set_reading(false);
  }
  for (BrokerId broker(1); broker.value <= std::ssize(ports_); broker = broker.next()) {
    Port& port = ports_[scenario::index_of(broker)];
    const bool refuses = run_.inside().cluster().refuses(broker);
    if (refuses && port.is_open()) shut(broker);
    if (!refuses && !port.is_open()) port.open();
  }
}

void Gateway::queue(Arrival arrival) {
  waiting_.push_back(std::move(arrival));
  on_news_();
}

Gateway::Caller* Gateway::find(LineId line) const {
  const auto found = callers_.find(line);
  return found == callers_.end() ? nullptr : found->second.get();
}

void Gateway::shut(BrokerId broker) {
  ports_[scenario::index_of(broker)].shut();
  for (auto next = callers_.begin(); next != callers_.end();) {
    const auto& [line, caller] = *next++;
    if (!caller->waits_unseen_at(broker)) continue;
    queue({Arrival::Kind::hang_up, line});
    caller->close(/*reset=*/true);
  }
}

void Gateway::deliver(LineId line, Payload data) {
  if (Caller* caller = find(line)) caller->send(std::move(data));
}

void Gateway::drained(LineId line) {
  if (Caller* caller = find(line)) caller->set_reading(true);
}

void Gateway::closed(LineId line, bool reset) {
  if (Caller* caller = find(line)) caller->close(reset);
}

}  // namespace faultline::serve
