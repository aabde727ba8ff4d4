#include "core/client/producer/producer.hpp"

#include <deque>
#include <utility>

#include "tools/api/consumer_state.hpp"
#include "tools/api/conversions.hpp"

namespace faultline::api {

/// What stands behind a Producer. Its line stands for the thread that Java's send() would block.
class ProducerState final : public Client, private client::ProducerListener {
 public:
  using Sent = std::function<void(std::error_code, const Position&)>;
  using TransactionCall = std::function<Handle(client::Producer&, Callback<wire::ErrorCode>)>;

  ProducerState(Life& life, const ProducerSettings& settings)
      : life_(life),
        max_block_(settings.max_block),
        transactional_(!settings.transactional_id.empty()),
        producer_(life.runtime(), life.setting().launch.complete(settings, life.setting().process),
                  *this),
        blocked_(life.runtime().clock(), [this] { advance(); }) {}

  Life& life() const { return life_; }

  void abandon() override {
    calls_.cancel_all();
    line_.clear();
    accepted_.clear();
  }

  std::optional<std::string> work_under_way() const override {
    if (line_.empty() && accepted_.empty() && answers_owed_ == 0) return std::nullopt;
    return "its producer waited for an answer";
  }

  void send(Record record, Sent done) {
    if (closed_) throw std::logic_error("send() after close()");
    if (record.partition < -1) throw std::invalid_argument("a partition cannot be below -1");
    Clock& clock = life_.runtime().clock();
    if (!record.timestamp) record.timestamp = clock.wall_time();
    join_line({std::move(record), std::move(done), clock.now() + max_block_, nullptr});
  }

  void flush(std::function<void()> done) {
    in_turn([this, answer = owed(std::move(done))] { calls_.keep(producer_.flush(answer)); });
  }

  void close(std::function<void()> done) {
    if (std::exchange(closed_, true)) throw std::logic_error("close() after close()");
    in_turn([this, answer = owed(std::move(done))] {
      calls_.keep(producer_.close(close_timeout, answer));
    });
  }

  std::error_code begin_transaction() {
    need_transactions();
    return to_error(producer_.begin_transaction());
  }

  void transact(TransactionCall call, Done done) {
    need_transactions();
    in_turn([this, call = std::move(call), answer = owed(std::move(done))] {
      calls_.keep(call(producer_, [answer](wire::ErrorCode error) { answer(to_error(error)); }));
    });
  }

  void commit_transaction(Done done) {
    transact(
        [this](client::Producer& producer, Callback<wire::ErrorCode> answer) {
          if (!left_out_) return producer.commit_transaction(std::move(answer));
          return life_.runtime().clock().soon([answer = std::move(answer)]() mutable {
            answer(wire::ErrorCode::transaction_abortable);
          });
        },
        std::move(done));
  }

  void abort_transaction(Done done) {
    transact(
        [this](client::Producer& producer, Callback<wire::ErrorCode> answer) {
          left_out_ = false;
          return producer.abort_transaction(std::move(answer));
        },
        std::move(done));
  }

  Remedy remedy() const {
    switch (producer_.remedy()) {
      case client::Remedy::call_again: return Remedy::call_again;
      case client::Remedy::abort: return Remedy::abort;
      case client::Remedy::give_up: return Remedy::give_up;
      case client::Remedy::none: break;
    }
    return left_out_ ? Remedy::abort : Remedy::none;
  }

 private:
  /// A record, or with `call` a call that has to follow the records before it.
  struct Turn {
    Record record;
    Sent done;
    Instant deadline;
    std::function<void()> call;
  };

  void need_transactions() const {
    if (closed_) throw std::logic_error("a transactional call after close()");
    if (!transactional_) throw std::logic_error("transactions need a transactional.id");
  }

  template <class... Args>
  std::function<void(Args...)> owed(std::function<void(Args...)> done) {
    ++answers_owed_;
    return [this, answer = life_.entering(std::move(done))](Args... args) {
      --answers_owed_;
      answer(args...);
    };
  }

  void in_turn(std::function<void()> call) { join_line({.call = std::move(call)}); }

  void join_line(Turn turn) {
    line_.push_back(std::move(turn));
    if (line_.size() == 1) advance();
  }

  /// It runs none of the user's code.
  void advance() {
    for (; !line_.empty(); line_.pop_front()) {
      Turn& turn = line_.front();
      if (turn.call) {
        turn.call();
      } else if (!offer(turn)) {
        return blocked_.start_at(turn.deadline);
      }
    }
    blocked_.stop();
  }

  /// False if the record has to go on waiting.
  bool offer(Turn& turn) {
    const auto view_of = [](const std::optional<std::string>& text) {
      return text ? std::optional(as_bytes(*text)) : std::nullopt;
    };
    const Record& record = turn.record;
    std::vector<wire::RecordHeader> headers;
    for (const auto& [key, value] : record.headers) headers.push_back({key, view_of(value)});
    const auto admission = producer_.send(
        {.topic = record.topic,
         .partition = record.partition < 0 ? std::nullopt : std::optional(record.partition),
         .key = view_of(record.key),
         .value = view_of(record.value),
         .headers = headers,
         .timestamp = record.timestamp,
         .token = next_token_});
    if (!admission) {
      refuse(turn, admission.error());
    } else if (*admission == client::Admission::accepted) {
      accepted_.emplace(next_token_++, std::move(turn.done));
    } else if (life_.runtime().clock().now() < turn.deadline) {
      return false;
    } else {
      left_out_ = transactional_;
      refuse(turn, wire::ErrorCode::request_timed_out);
    }
    return true;
  }

  void refuse(Turn& turn, wire::ErrorCode error) {
    const Position nowhere{{turn.record.topic, turn.record.partition}, -1};
    calls_.keep(life_.runtime().clock().soon([answer = owed(std::move(turn.done)), error, nowhere] {
      answer(to_error(error), nowhere);
    }));
  }

  void on_delivery(const client::Delivery& delivery) override {
    Position position{to_partition(delivery.partition), delivery.base_offset.value};
    for (const client::RecordToken token : delivery.records) {
      const auto entry = accepted_.extract(token);
      if (entry && entry.mapped()) {
        life_.enter([&] { entry.mapped()(to_error(delivery.error), position); });
      }
      if (delivery.base_offset.valid()) ++position.offset;
    }
  }

  void on_progress() override { advance(); }

  Life& life_;
  Duration max_block_;
  bool transactional_;
  bool closed_ = false;
  /// A record timed out in the line, so the open transaction must not commit.
  bool left_out_ = false;
  int answers_owed_ = 0;
  client::RecordToken next_token_ = 0;
  std::deque<Turn> line_;
  std::map<client::RecordToken, Sent> accepted_;
  client::Producer producer_;
  Timer blocked_;
  Scope calls_;
};

}  // namespace faultline::api

namespace faultline {

Producer::Producer(Context& context, const Config& config)
    : state_(context.life_.add_client<api::ProducerState>(
          api::or_refuse(parse_producer_settings(api::to_properties(config))))) {}

Producer::~Producer() {
  if (const auto state = state_.lock()) state->life().release(*state);
}

void Producer::send(Record record, std::function<void(std::error_code, const Position&)> done) {
  api::living(state_)->send(std::move(record), std::move(done));
}

void Producer::flush(std::function<void()> done) { api::living(state_)->flush(std::move(done)); }

void Producer::close(std::function<void()> done) { api::living(state_)->close(std::move(done)); }

void Producer::init_transactions(Done done) {
  api::living(state_)->transact(&client::Producer::init_transactions, std::move(done));
}

std::error_code Producer::begin_transaction() { return api::living(state_)->begin_transaction(); }

void Producer::send_offsets(const Consumer& consumer, Done done) {
  const auto reader = api::living(consumer.state_);
  if (reader->group().empty()) throw std::logic_error("send_offsets() needs a group.id");
  const client::Consumer& source = reader->consumer();
  api::living(state_)->transact(
      [offsets = source.positions(), group = source.group_metadata()](
          client::Producer& producer, Callback<wire::ErrorCode> answer) {
        return producer.send_offsets(offsets, group, std::move(answer));
      },
      std::move(done));
}

void Producer::commit_transaction(Done done) {
  api::living(state_)->commit_transaction(std::move(done));
}

void Producer::abort_transaction(Done done) {
  api::living(state_)->abort_transaction(std::move(done));
}

Remedy Producer::remedy() const { return api::living(state_)->remedy(); }

}  // namespace faultline
