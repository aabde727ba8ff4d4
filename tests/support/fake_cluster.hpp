#pragma once

#include <deque>

#include "core/settings/client_settings.hpp"
#include "core/wire/messages/init_producer_id.hpp"
#include "core/wire/messages/metadata.hpp"
#include "core/wire/messages/produce.hpp"
#include "core/wire/record_reader.hpp"
#include "tests/support/fake_broker.hpp"

namespace faultline {

/// A log that checks one producer's sequence numbers as Kafka does.
struct FakePartition {
  BrokerId leader{1};
  LeaderEpoch epoch{0};
  std::vector<std::string> values;
  std::vector<wire::RecordBatch> batches;
  /// The producer's last five batches.
  std::deque<wire::RecordBatch> remembered;

  void move_to(BrokerId broker) {
    leader = broker;
    epoch = epoch.next();
  }

  Result<Offset, wire::ErrorCode> append(const wire::RecordBatch& batch) {
    const wire::ProducerStamp stamp = batch.producer();
    if (stamp.id.valid() && !remembered.empty() && remembered.back().producer().id == stamp.id) {
      for (const wire::RecordBatch& earlier : remembered) {
        if (earlier.producer() == stamp && earlier.last_sequence() == batch.last_sequence()) {
          return earlier.base_offset();
        }
      }
      const ProducerEpoch known = remembered.back().producer().epoch;
      if (stamp.epoch < known) return wire::ErrorCode::invalid_producer_epoch;
      const std::int32_t next = stamp.epoch > known ? 0 : remembered.back().last_sequence() + 1;
      if (stamp.base_sequence != next) return wire::ErrorCode::out_of_order_sequence_number;
      if (stamp.epoch > known) remembered.clear();
    }
    const Offset base(std::ssize(values));
    batches.push_back(batch.placed(base, epoch, batch.timestamp_type(), batch.max_timestamp()));
    remembered.push_back(batches.back());
    if (remembered.size() > 5) remembered.pop_front();
    wire::RecordReader reader(batch);
    while (const auto record = reader.next()) values.emplace_back(as_text(*record->value));
    return base;
  }
};

/// Fake brokers that serve Metadata, InitProducerId and Produce for the topic "orders" from shared
/// logs, and a node for the client under test. Broker 1 starts as the leader and the controller.
class FakeCluster {
 public:
  /// What a leader does with a batch.
  struct Treatment {
    bool append = true;
    /// Replaces the answer of an append that succeeds, or is left out.
    wire::ErrorCode error = wire::ErrorCode::none;
    bool answer = true;
  };

  explicit FakeCluster(std::size_t partition_count = 1, std::uint64_t seed = 1)
      : simulation(seed), client(simulation, "client"), partitions(partition_count) {
    for (BrokerId id(1); id.value <= 3; id = id.next()) {
      FakeBroker& added = brokers_.emplace_back(simulation, id);
      added.on<wire::MetadataRequest>([this](const auto& request) { return describe(request); });
      added.on<wire::ProduceRequest>(
          [this, id](const auto& request) { return produce(id, request); });
      added.on<wire::InitProducerIdRequest>([this](const auto& /*request*/) {
        last_producer_id_ = last_producer_id_.next();
        return wire::InitProducerIdResponse{.producer_id = last_producer_id_,
                                            .producer_epoch = ProducerEpoch(0)};
      });
    }
  }

  FakeBroker& broker(std::int32_t id) { return brokers_.at(id - 1); }
  std::deque<FakeBroker>& brokers() { return brokers_; }
  sim::Fault cut_client_off_from(std::int32_t id) {
    return simulation.partition({&client.machine()}, {&broker(id).machine()});
  }
  /// Over all brokers.
  std::size_t requests(wire::ApiKey key) {
    std::size_t count = 0;
    for (FakeBroker& each : brokers_) count += each.requests(key).size();
    return count;
  }

  /// The defaults, with every broker as a bootstrap server.
  template <class Settings = ClientSettings>
  Settings settings() const {
    Settings made;
    for (const FakeBroker& each : brokers_) made.bootstrap_servers.push_back(each.endpoint());
    return made;
  }

  wire::MetadataResponse describe(const wire::MetadataRequest& request) const {
    wire::MetadataResponse response{.cluster_id = "fake", .controller_id = controller};
    for (const FakeBroker& each : brokers_) {
      response.brokers.push_back({each.id(), each.endpoint().host, each.endpoint().port});
    }
    const std::vector<wire::MetadataRequest::Topic> all{{.name = "orders"}};
    for (const auto& asked : request.topics.value_or(all)) {
      auto& topic = response.topics.emplace_back();
      topic.name = asked.name;
      if (asked.name != "orders") {
        topic.error_code = wire::ErrorCode::unknown_topic_or_partition;
        continue;
      }
      for (std::int32_t index = 0; const FakePartition& partition : partitions) {
        topic.partitions.push_back({{}, index++, partition.leader, partition.epoch});
      }
    }
    return response;
  }

  sim::Simulation simulation;
  SimulatedNode client;
  std::vector<FakePartition> partitions;
  BrokerId controller{1};
  /// The next batches get these, and the rest what `treat` says.
  std::deque<Treatment> script;
  std::function<Treatment(const wire::RecordBatch&)> treat = [](const auto& /*batch*/) {
    return Treatment();
  };

 private:
  std::optional<wire::ProduceResponse> produce(BrokerId at, const wire::ProduceRequest& request) {
    wire::ProduceResponse response{{{request.topic_data.at(0).name}}};
    bool answer = request.acks != 0;
    for (const auto& data : request.topic_data.at(0).partition_data) {
      auto& result = response.responses[0].partition_responses.emplace_back();
      result = {data.index, wire::ErrorCode::not_leader_or_follower};
      FakePartition& partition = partitions.at(data.index);
      if (partition.leader != at) continue;

      const wire::RecordBatch batch(data.records.flatten());
      const Treatment treatment = next_treatment(batch);
      answer &= treatment.answer;
      result.error_code = treatment.error;
      if (!treatment.append) continue;
      const auto appended = partition.append(batch);
      if (!appended) result.error_code = appended.error();
      if (result.error_code == wire::ErrorCode::none) result.base_offset = *appended;
    }
    return answer ? std::optional(response) : std::nullopt;
  }

  Treatment next_treatment(const wire::RecordBatch& batch) {
    if (!batch.crc_matches()) return {false, wire::ErrorCode::corrupt_message};
    if (script.empty()) return treat(batch);
    const Treatment next = script.front();
    script.pop_front();
    return next;
  }

  std::deque<FakeBroker> brokers_;
  ProducerId last_producer_id_;
};

}  // namespace faultline
