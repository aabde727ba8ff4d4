#pragma once

#include "core/client/producer/producer.hpp"
#include "tests/support/fake_cluster.hpp"

namespace faultline::client {

/// A producer on a fake cluster that is ready to send to "orders", and notes every outcome.
class TestProducer : private ProducerListener {
 public:
  struct Outcome {
    std::string value;
    int reports = 0;
    wire::ErrorCode error = wire::ErrorCode::none;
    std::int32_t partition = -1;
    Offset offset;
  };

  TestProducer(FakeCluster& cluster, const ProducerSettings& settings)
      : producer(cluster.client.runtime(), settings, *this), cluster_(cluster) {
    producer.prepare("orders");
    cluster.simulation.run_until([this] { return producer.ready(); });
  }

  Result<Admission, wire::ErrorCode> offer(const std::string& value,
                                           ProducerRecord record = {.topic = "orders"}) {
    record.value = as_bytes(value);
    record.token = std::ssize(outcomes);
    const auto admission = producer.send(record);
    if (admission && *admission == Admission::accepted) outcomes.push_back({value});
    return admission;
  }
  void send(const std::string& value, const ProducerRecord& record = {.topic = "orders"}) {
    if (*offer(value, record) != Admission::accepted) throw std::runtime_error("turned away");
  }
  /// Each in a batch of its own, a linger apart.
  void send_apart(std::initializer_list<std::string> values) {
    for (const std::string& value : values) {
      send(value);
      cluster_.simulation.run_for(10ms);
    }
  }

  bool flush(Duration limit = 10min) {
    bool flushed = false;
    const Handle flushing = producer.flush([&] { flushed = true; });
    return cluster_.simulation.run_until([&] { return flushed; }, limit);
  }

  /// The values that have failed.
  std::vector<std::string> failed() const {
    std::vector<std::string> values;
    for (const Outcome& outcome : outcomes) {
      if (outcome.error != wire::ErrorCode::none) values.push_back(outcome.value);
    }
    return values;
  }

  Producer producer;
  /// Of the accepted records, in order.
  std::vector<Outcome> outcomes;
  int progress_reports = 0;

 private:
  void on_delivery(const Delivery& delivery) override {
    for (std::int64_t index = 0; const RecordToken token : delivery.records) {
      Outcome& outcome = outcomes.at(token);
      ++outcome.reports;
      outcome.error = delivery.error;
      outcome.partition = delivery.partition.partition;
      if (delivery.base_offset.valid()) outcome.offset = delivery.base_offset + index++;
    }
  }
  void on_progress() override { ++progress_reports; }

  FakeCluster& cluster_;
};

}  // namespace faultline::client
