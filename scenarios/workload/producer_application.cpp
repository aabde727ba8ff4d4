#include <algorithm>

#include "core/client/producer/producer.hpp"
#include "scenarios/workload/application.hpp"
#include "scenarios/workload/offer_schedule.hpp"

namespace faultline::scenario {
namespace {

/// So that responses get their turn while a backlog is worked off.
constexpr int most_offers_in_a_turn = 256;
/// So that a very high rate does not cost an event for each record.
constexpr Duration shortest_sleep = 50us;
/// So that a producer without a rate does not spin on records that fail at once.
constexpr Duration pause_after_failure = 100ms;

class ProducerApplication final : public Application, private client::ProducerListener {
 public:
  ProducerApplication(Runtime& runtime, const ProducerSpec& spec, Duration duration, Launch launch,
                      History& history)
      : runtime_(runtime),
        spec_(spec),
        duration_(duration),
        launch_(std::move(launch)),
        history_(history),
        life_(history.producer_started(spec.name, launch_.life_name(spec.name))),
        producer_(runtime, launch_.complete(spec.settings, spec.name), *this),
        timer_(runtime.clock(), [this] { work(); }),
        value_(spec.size) {
    producer_.prepare(spec.topic);
  }
  ~ProducerApplication() override { history_.producer_ended(life_); }

  bool ready() const override { return ready_; }
  bool idle() const override { return exhausted_ && undecided_ == 0; }

  void go(Duration elapsed) override {
    if (schedule_ || exhausted_) return;
    schedule_.emplace(spec_, launch_.instance, duration_, runtime_.clock().now(), elapsed);
    work();
  }

  void stop() override {
    if (closing_.pending()) return;
    exhausted_ = true;
    timer_.stop();
    if (offer_) drop_offer("the producer was closed");
    closing_ = producer_.close(spec_.settings.delivery_timeout,
                               [this] { runtime_.exit(ExitStatus::clean, "closed"); });
  }

 private:
  /// The one record that the history knows of and the producer has not yet taken.
  struct Offer {
    RecordId id;
    KeyNumber key;
    Instant due;
  };

  void work() {
    for (int offers = 0; offers < most_offers_in_a_turn; ++offers) {
      if (!offer_ && !draw_offer()) return;
      if (!hand_over()) return;
    }
    timer_.start(Duration::zero());
  }

  /// False if no record is due yet.
  bool draw_offer() {
    const Instant now = runtime_.clock().now();
    const auto due = schedule_->next_due(now);
    exhausted_ = !due;
    if (!due) return false;
    if (*due > now) {
      timer_.start_at(std::max(*due, now + shortest_sleep));
      return false;
    }
    schedule_->advance();
    KeyNumber key;
    if (spec_.keys > 0) key.value = static_cast<std::int32_t>(runtime_.random().below(spec_.keys));
    offer_ = {history_.sent(life_, key, now - *due), key, *due};
    ++undecided_;
    write_value(offer_->id, {value_.size(), spec_.compressibility}, value_.data());
    return true;
  }

  /// False if the application has to wait.
  bool hand_over() {
    const auto admission = send_offer();
    if (!admission) return fail_offer(wire::name(admission.error()));
    if (*admission == client::Admission::accepted) {
      offer_.reset();
      return true;
    }
    // Counting from when the record was due, as if each had a thread, bounds the backlog.
    const Instant deadline = offer_->due + spec_.settings.max_block;
    if (runtime_.clock().now() < deadline) {
      timer_.start_at(deadline);
      return false;
    }
    return fail_offer(*admission == client::Admission::buffer_full
                          ? "buffer.memory was full for max.block.ms"
                          : "no metadata within max.block.ms");
  }

  Result<client::Admission, wire::ErrorCode> send_offer() {
    const auto id = encode_id(offer_->id);
    const wire::RecordHeader header{id_header, id};
    const std::string key = offer_->key.valid() ? key_text(offer_->key) : std::string();
    return producer_.send({.topic = spec_.topic,
                           .key = key.empty() ? std::nullopt : std::optional(as_bytes(key)),
                           .value = value_,
                           .headers = {&header, 1},
                           .token = offer_->id.value});
  }

  /// False if the application has to wait.
  bool fail_offer(std::string_view error) {
    drop_offer(error);
    if (!spec_.records_per_s) timer_.start(pause_after_failure);
    return spec_.records_per_s.has_value();
  }

  void drop_offer(std::string_view error) {
    history_.failed(std::exchange(offer_, std::nullopt)->id, -1, error);
    --undecided_;
  }

  void on_delivery(const client::Delivery& delivery) override {
    const std::int32_t partition = delivery.partition.partition;
    undecided_ -= delivery.records.size();
    if (delivery.error != wire::ErrorCode::none) {
      const std::string error = wire::name(delivery.error);
      for (const auto token : delivery.records) history_.failed(RecordId(token), partition, error);
      return;
    }
    Offset offset = delivery.base_offset;
    for (const auto token : delivery.records) {
      history_.acknowledged(RecordId(token), partition, offset);
      if (offset.valid()) offset = offset.next();
    }
  }

  void on_progress() override {
    if (offer_) work();
    if (ready_ || !producer_.ready()) return;
    ready_ = true;
    if (launch_.on_ready) launch_.on_ready();
  }

  Runtime& runtime_;
  const ProducerSpec& spec_;
  Duration duration_;
  Launch launch_;
  History& history_;
  ProducerLife life_;
  client::Producer producer_;

  std::optional<OfferSchedule> schedule_;
  Timer timer_;
  std::optional<Offer> offer_;
  /// The offer's value.
  std::vector<std::uint8_t> value_;
  std::size_t undecided_ = 0;
  bool ready_ = false;
  bool exhausted_ = false;
  Handle closing_;
};

}  // namespace

std::unique_ptr<Application> start_producer(Runtime& runtime, const ProducerSpec& spec,
                                            Duration duration, Launch launch, History& history) {
  return std::make_unique<ProducerApplication>(runtime, spec, duration, std::move(launch), history);
}

}  // namespace faultline::scenario
