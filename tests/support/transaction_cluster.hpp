#pragma once

#include <gmock/gmock.h>

#include "core/client/consumer/consumer.hpp"
#include "core/transaction/coordinator.hpp"
#include "core/wire/messages/add_offsets_to_txn.hpp"
#include "core/wire/messages/add_partitions_to_txn.hpp"
#include "core/wire/messages/end_txn.hpp"
#include "core/wire/messages/fetch.hpp"
#include "core/wire/messages/find_coordinator.hpp"
#include "core/wire/messages/list_offsets.hpp"
#include "core/wire/messages/offset_fetch.hpp"
#include "core/wire/messages/txn_offset_commit.hpp"
#include "tests/support/test_cluster.hpp"

namespace faultline::transaction {

using wire::ErrorCode;

/// Three brokers, with a method for each request of the transactional id "tx". At first broker 1
/// leads `orders`, broker 2 coordinates transactions, and broker 3 groups.
class TransactionCluster : public TestCluster {
 public:
  explicit TransactionCluster(const BrokerSettings& settings = {}, Defect defect = Defect::none)
      : TestCluster(3, settings, defect) {}

  TopicPartition create(std::string_view name, const std::vector<BrokerId>& replicas,
                        bool compacted = false) {
    Properties config{{"min.insync.replicas", "2"}};
    if (compacted) config.insert({{"cleanup.policy", "compact"}, {"segment.bytes", "1024"}});
    return create_partition_on(replicas, config, std::string(name));
  }

  /// Asks the leader of `partition`.
  template <class Request>
  typename Request::Response ask(const TopicPartition& partition, const Request& request) {
    auto response = call(leader_of(partition), request);
    if (!response) response = call(leader_of(partition), request);
    return *response;
  }

  wire::InitProducerIdResponse try_to_init(Identity from = {}, wire::Millis timeout = 60s) {
    return ask(states, wire::InitProducerIdRequest{"tx", timeout, from.id, from.epoch});
  }
  Identity init(wire::Millis timeout = 60s) {
    const auto response = try_to_init({}, timeout);
    EXPECT_EQ(response.error_code, ErrorCode::none);
    return {response.producer_id, response.producer_epoch};
  }
  ErrorCode add(Identity as, const TopicPartition& partition) {
    const wire::AddPartitionsToTxnRequest request{
        "tx", as.id, as.epoch, {{partition.topic, {partition.partition}}}};
    return ask(states, request).results.at(0).partitions.at(0).error_code;
  }
  static wire::ProduceRequest writing(Identity as, const TopicPartition& partition,
                                      std::string_view value, std::int32_t sequence = 0) {
    wire::BatchBuilder batch;
    batch.add({.timestamp = WallTime(1s), .value = as_bytes(value)});
    const Bytes bytes = batch.build({as.id, as.epoch, sequence, true}).bytes();
    return {"tx", -1, 5s, {{partition.topic, {{partition.partition, bytes}}}}};
  }
  ErrorCode write(Identity as, const TopicPartition& partition, std::string_view value,
                  std::int32_t sequence = 0) {
    const auto response = ask(partition, writing(as, partition, value, sequence));
    return response.responses.at(0).partition_responses.at(0).error_code;
  }
  /// Opens a transaction that has written `value` to `orders`.
  void begin(Identity as, std::string_view value, std::int32_t sequence = 0) {
    ASSERT_EQ(add(as, orders), ErrorCode::none);
    ASSERT_EQ(write(as, orders, value, sequence), ErrorCode::none);
  }
  ErrorCode try_to_end(Identity as, bool commit) {
    return ask(states, wire::EndTxnRequest{"tx", as.id, as.epoch, commit}).error_code;
  }
  /// Also waits for the markers.
  void commit(Identity as) { end(as, true); }
  void abort(Identity as) { end(as, false); }

  /// Puts the position of the group "billing" in `orders` into the transaction.
  ErrorCode stage(Identity as, std::int64_t offset) {
    EXPECT_EQ(
        ask(states, wire::AddOffsetsToTxnRequest{"tx", as.id, as.epoch, "billing"}).error_code,
        ErrorCode::none);
    return stage_without_adding(as, offset);
  }
  ErrorCode stage_without_adding(Identity as, std::int64_t offset) {
    wire::TxnOffsetCommitRequest request{"tx", "billing", as.id, as.epoch};
    request.topics = {{orders.topic, {{0, Offset(offset)}}}};
    return ask(offsets, request).topics.at(0).partitions.at(0).error_code;
  }
  wire::OffsetFetchResponse::Partition stable_offset() {
    const std::vector<wire::OffsetFetchRequest::Topic> topics{{orders.topic, {0}}};
    return ask(offsets, wire::OffsetFetchRequest{"billing", topics, true}).topics[0].partitions[0];
  }

  wire::DescribeTransactionsResponse::Transaction describe(const std::string& id = "tx") {
    return ask(states, wire::DescribeTransactionsRequest{{id}}).transaction_states.at(0);
  }
  std::string state() { return describe().transaction_state; }

  bool has_open_transaction(const TopicPartition& partition) {
    const auto latest = [&](IsolationLevel level) {
      const wire::ListOffsetsRequest request{
          .isolation_level = level,
          .topics = {{partition.topic, {{.timestamp = wire::latest_timestamp}}}}};
      return ask(partition, request).topics.at(0).partitions.at(0).offset;
    };
    return latest(IsolationLevel::read_committed) != latest(IsolationLevel::read_uncommitted);
  }

  /// Kills the partition's leader, and brings it back as a follower.
  void fail_over(const TopicPartition& partition) {
    const BrokerId old_leader = leader_of(partition);
    process(old_leader).kill();
    run_until([&] { return leader_of(partition).valid() && leader_of(partition) != old_leader; });
    process(old_leader).start();
    run_until_isr_has(partition, 3);
    run_for(1s);
  }

  template <class Settings>
  static Settings client_settings() {
    Settings settings;
    settings.bootstrap_servers = {{"broker-1", 9092}, {"broker-2", 9092}, {"broker-3", 9092}};
    return settings;
  }

  /// What a consumer gets until the partition has nothing more for it.
  std::vector<std::string> read(const TopicPartition& partition,
                                IsolationLevel level = IsolationLevel::read_committed) {
    auto settings = client_settings<ConsumerSettings>();
    settings.auto_offset_reset = AutoOffsetReset::earliest;
    settings.isolation_level = level;
    client::ConsumerListener deaf;
    client::Consumer consumer(app.runtime(), settings, deaf);
    consumer.assign({partition});
    std::vector<std::string> values;
    while (poll(consumer, values)) {
    }
    return values;
  }
  /// Adds to `values`, and returns whether any came in time.
  bool poll(client::Consumer& consumer, std::vector<std::string>& values, Duration timeout = 2s) {
    const auto polled = app.await<client::Consumer::PollResult>(
        [&](auto done) { return consumer.poll(timeout, std::move(done)); }, timeout + 1s);
    for (const auto& share : *polled) {
      for (const wire::Record& record : share.records) values.emplace_back(as_text(*record.value));
    }
    return !polled->empty();
  }

  SimulatedNode app{simulation(), "app"};
  const TopicPartition orders = create("orders", {broker_1, broker_2, broker_3});
  const TopicPartition states = create(transactions_topic, {broker_2, broker_3, broker_1}, true);
  const TopicPartition offsets = create(offsets_topic, {broker_3, broker_1, broker_2}, true);

 private:
  void end(Identity as, bool commit) {
    ASSERT_EQ(try_to_end(as, commit), ErrorCode::none);
    run_for(100ms);
    ASSERT_EQ(state(), commit ? "CompleteCommit" : "CompleteAbort");
  }
};

}  // namespace faultline::transaction
