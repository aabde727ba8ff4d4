#pragma once

#include <gtest/gtest.h>

#include <map>

#include "core/broker/broker.hpp"
#include "core/client/broker_connection.hpp"
#include "core/wire/batch_builder.hpp"
#include "core/wire/messages/create_topics.hpp"
#include "core/wire/messages/produce.hpp"
#include "core/wire/record_reader.hpp"
#include "core/zookeeper/server.hpp"
#include "tests/support/simulated_node.hpp"

namespace faultline {

enum class TestAcks : std::int16_t { all = -1, leader = 1 };

/// Brokers and one ZooKeeper server on a simulation, driven by single requests, for tests that tell
/// a story step by step.
class TestCluster : private Observer {
 public:
  explicit TestCluster(int brokers, const BrokerSettings& settings = {},
                       Defect defect = Defect::none)
      : defect_(defect) {
    const ZooKeeperSettings zookeeper{.data_dir = "/data",
                                      .client_endpoint = {"zookeeper", 2181},
                                      .peers = {{1, {"zookeeper", 2888}}}};
    add_node("zookeeper", [=](Runtime& runtime) {
      return std::make_unique<zookeeper::Server>(runtime, zookeeper);
    });
    for (int id = 1; id <= brokers; ++id) add_broker(BrokerId(id), settings);
    run_for(2s);
  }

  sim::Simulation& simulation() { return simulation_; }
  sim::Machine& machine(BrokerId broker) { return *nodes_.at(host_of(broker)).machine; }
  sim::Process& process(BrokerId broker) { return *nodes_.at(host_of(broker)).process; }
  sim::Machine& zookeeper_machine() { return *nodes_.at("zookeeper").machine; }
  sim::Process& zookeeper_process() { return *nodes_.at("zookeeper").process; }
  const std::string& exit_reason(BrokerId broker) { return nodes_.at(host_of(broker)).exit_reason; }

  BrokerId controller() const { return controller_; }
  BrokerId leader_of(const TopicPartition& partition) { return states_[partition].leader; }
  const std::vector<BrokerId>& isr_of(const TopicPartition& partition) {
    return states_[partition].isr;
  }
  const std::vector<BrokerId>& replicas_of(const TopicPartition& partition) {
    return states_[partition].replicas;
  }
  int unclean_elections() const { return unclean_elections_; }

  /// Starts one more broker, and gives it time to register.
  void add(BrokerId broker, const BrokerSettings& settings = {}) {
    add_broker(broker, settings);
    run_for(2s);
  }

  void run_for(Duration duration) { simulation_.run_for(duration); }
  /// Also gives the brokers a moment to hear of it.
  void run_until(const std::function<bool()>& done, Duration limit = 120s) {
    if (!simulation_.run_until(done, limit)) throw std::runtime_error("it never happened");
    run_for(50ms);
  }
  void run_until_led_by(const TopicPartition& partition, BrokerId broker) {
    run_until([&] { return leader_of(partition) == broker; });
  }
  void run_until_isr_has(const TopicPartition& partition, std::size_t members) {
    run_until([&] { return isr_of(partition).size() == members; });
  }

  /// Clients still reach it.
  sim::Fault isolate(BrokerId broker) {
    sim::Machines peers;
    for (const auto& [name, node] : nodes_) peers.push_back(node.machine);
    return simulation_.partition({&machine(broker)}, peers);
  }

  /// Each broker has one connection, so a fetch session carries over from call to call.
  template <class Request>
  Result<typename Request::Response> call(BrokerId broker, const Request& request) {
    auto& connection = connections_
                           .try_emplace(broker, client_.runtime(), Endpoint{host_of(broker), 9092},
                                        ClientSettings())
                           .first->second;
    return client_.await<Result<typename Request::Response>>(
        [&](auto done) { return connection.send(request, 50s, std::move(done)); });
  }

  /// Broker 1 leads it, and all brokers hold it.
  TopicPartition create_partition(const Properties& config = {}, const std::string& name = "t") {
    std::vector<BrokerId> all;
    for (int id = 1; id < std::ssize(nodes_); ++id) all.emplace_back(id);
    return create_partition_on(all, config, name);
  }
  TopicPartition create_partition_on(const std::vector<BrokerId>& replicas,
                                     const Properties& config = {}, const std::string& name = "t") {
    wire::CreateTopicsRequest::Topic topic{.name = name, .assignments = {{0, replicas}}};
    for (const auto& [setting, value] : config) topic.configs.push_back({setting, value});
    const auto response = call(controller_, wire::CreateTopicsRequest{.topics = {topic}});
    EXPECT_EQ(response->topics.at(0).error_code, wire::ErrorCode::none);
    run_for(1s);
    return {name, 0};
  }

  wire::ErrorCode produce(const TopicPartition& partition, std::string_view value,
                          TestAcks acks = TestAcks::all, std::optional<BrokerId> to = {}) {
    wire::BatchBuilder batch;
    batch.add({.timestamp = client_.runtime().clock().wall_time(), .value = as_bytes(value)});
    const wire::ProduceRequest request{
        .acks = static_cast<std::int16_t>(acks),
        .timeout_ms = 5s,
        .topic_data = {{partition.topic, {{partition.partition, batch.build().bytes()}}}}};
    auto response = call(to.value_or(leader_of(partition)), request);
    if (!response) response = call(to.value_or(leader_of(partition)), request);
    return response->responses.at(0).partition_responses.at(0).error_code;
  }

  /// The values in a broker's segment files.
  std::vector<std::string> log_of(BrokerId broker, const TopicPartition& partition) {
    const std::string directory = fmt::format("/data/{}", partition);
    Payload segments;
    for (const std::string& file : machine(broker).list_files(directory)) {
      if (file.ends_with(".log"))
        segments.append(*machine(broker).read_file(directory + "/" + file));
    }
    return values_in(segments);
  }

  static std::vector<std::string> values_in(const Payload& bytes) {
    std::vector<std::string> values;
    wire::BatchSplitter batches(bytes);
    while (const auto batch = batches.next()) {
      wire::RecordReader records(*batch);
      while (const auto record = records.next()) values.emplace_back(as_text(*record->value));
    }
    return values;
  }

 private:
  struct Node {
    sim::Machine* machine = nullptr;
    sim::Process* process = nullptr;
    std::string exit_reason;
  };
  struct State {
    BrokerId leader;
    std::vector<BrokerId> isr;
    std::vector<BrokerId> replicas;
  };

  static std::string host_of(BrokerId broker) { return fmt::format("broker-{}", broker); }

  void add_broker(BrokerId id, BrokerSettings settings) {
    settings.broker_id = id;
    settings.log_dir = "/data";
    settings.listener = settings.advertised_listener = {host_of(id), 9092};
    settings.inter_broker_listener =
        settings.advertised_inter_broker_listener = {host_of(id), 9093};
    settings.zookeeper_connect = {{"zookeeper", 2181}};
    add_node(host_of(id),
             [=](Runtime& runtime) { return std::make_unique<broker::Broker>(runtime, settings); });
  }

  void add_node(const std::string& name, decltype(sim::ProcessOptions::factory) factory) {
    Node& node = nodes_[name];
    node.machine = &simulation_.add_machine(name);
    node.process = &node.machine->add_process(
        name, {.factory = std::move(factory),
               .observer = this,
               .defect = defect_,
               .on_exit = [&node](const sim::Exit& exit) { node.exit_reason = exit.reason; }});
    node.process->start();
  }

  void observe(const Event& event) override {
    event.match([&](const event::ControllerElected& elected) { controller_ = elected.broker; },
                [&](const event::UncleanElection&) { ++unclean_elections_; },
                [&](const event::PartitionChanged& changed) {
                  states_[changed.partition] = {changed.leader, changed.isr, changed.replicas};
                });
  }

  std::map<std::string, Node> nodes_;
  BrokerId controller_;
  int unclean_elections_ = 0;
  std::map<TopicPartition, State> states_;
  sim::Simulation simulation_;
  Defect defect_;
  SimulatedNode client_{simulation_, "client"};
  std::map<BrokerId, client::BrokerConnection> connections_;
};

inline constexpr BrokerId broker_1(1);
inline constexpr BrokerId broker_2(2);
inline constexpr BrokerId broker_3(3);
inline constexpr BrokerId broker_4(4);

}  // namespace faultline
