#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/client/producer/producer.hpp"
#include "scenarios/workload/application.hpp"

namespace faultline::scenario {

/// Hands a workload's records to a producer, waits for room as a blocking send would, and tells the
/// history what becomes of each.
class RecordWriter final : private client::ProducerListener {
 public:
  /// `on_progress` hears that it may have become prepared(), or stopped waiting().
  RecordWriter(Runtime& runtime, const ProducerSpec& spec, const Launch& launch, History& history,
               std::function<void()> on_progress);
  ~RecordWriter() override { history_.producer_ended(life_); }

  ProducerLife life() const { return life_; }
  client::Producer& producer() { return producer_; }
  /// It has its id and knows every leader.
  bool prepared() const { return producer_.ready(); }

  /// Not while it is waiting(). Returns false if the record has failed already.
  bool write(RecordId id, KeyNumber key, Instant due);
  /// It holds a record that the producer has yet to take.
  bool waiting() const { return offer_.has_value(); }
  /// Fails that record, if there is one.
  void stop_waiting();

  bool has_open_records() const { return undecided_ > 0; }
  /// How many records have failed in this life.
  std::int64_t failures() const { return failures_; }

 private:
  struct Offer {
    RecordId id;
    KeyNumber key;
    Instant due;
  };

  bool hand_over();
  Result<client::Admission, wire::ErrorCode> send_offer();
  void drop_offer(std::string_view error);

  void on_delivery(const client::Delivery& delivery) override;
  void on_progress() override;

  Runtime& runtime_;
  const ProducerSpec& spec_;
  History& history_;
  std::function<void()> on_progress_;
  ProducerLife life_;
  client::Producer producer_;

  std::optional<Offer> offer_;
  /// The offer's value.
  std::vector<std::uint8_t> value_;
  Timer patience_;
  std::size_t undecided_ = 0;
  std::int64_t failures_ = 0;
};

}  // namespace faultline::scenario
