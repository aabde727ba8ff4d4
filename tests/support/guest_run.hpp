#pragma once

#include <gmock/gmock.h>

#include <deque>

#include "chaos/plan.hpp"
#include "core/client/admin/admin.hpp"
#include "core/client/producer/producer.hpp"
#include "scenarios/cluster/conductor.hpp"
#include "scenarios/cluster/simulated/deployment.hpp"
#include "scenarios/cluster/simulated/simulated_run.hpp"
#include "scenarios/model/load.hpp"

namespace faultline::scenario {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline const Target leader_of_orders{TargetKind::leader, "orders", 0};
inline Target client_named(std::string id) { return {TargetKind::client, std::move(id)}; }

/// A served cluster without its ports: the test's clients stand where outside ones would. Broker 1
/// leads orders-0, whose records are named by the header "id". Declare it before its clients.
class GuestRun {
 public:
  /// Each of `settings` is the KEY=VALUE of a --set.
  explicit GuestRun(const std::vector<std::string>& settings = {}, std::uint64_t seed = 1)
      : scenario_(chaos::plan_faults(load_with(settings), seed)),
        run_(scenario_, seed, options_, /*surveyed=*/false),
        conductor_(run_.stage(), run_.cluster()) {
    if (const auto awaited = conductor_.start_up()) throw std::runtime_error(*awaited);
  }

  Runtime& runtime_of(const std::string& client) {
    return run_.cluster().outside().process_of(client).runtime();
  }
  template <class Settings = ClientSettings>
  Settings settings_of(const std::string& client, Settings settings = {}) const {
    settings.bootstrap_servers = bootstrap_servers(scenario_.cluster);
    settings.client_id = client;
    return settings;
  }

  Duration now() const { return conductor_.elapsed(); }
  void run_for(Duration time) { conductor_.play_until(now() + time); }
  void run_until(const std::function<bool()>& done) {
    while (!done()) {
      if (now() + 5ms > scenario_.duration) throw std::runtime_error("it never came about");
      run_for(5ms);
    }
  }
  /// Starts an operation, runs until it calls back, and returns what it passed.
  template <class T>
  T await(const std::function<Handle(Callback<T>)>& start) {
    std::optional<T> outcome;
    const Handle pending = start([&](T value) { outcome.emplace(std::move(value)); });
    run_until([&] { return outcome.has_value(); });
    return std::move(*outcome);
  }
  /// Sends one request on a new connection.
  template <class Request>
  Result<typename Request::Response> call(const std::string& client, const Request& request,
                                          int broker = 1) {
    const ClientSettings settings = settings_of(client);
    client::BrokerConnection line(runtime_of(client), settings.bootstrap_servers.at(broker - 1),
                                  settings);
    return await<Result<typename Request::Response>>(
        [&](auto done) { return line.send(request, 30s, std::move(done)); });
  }

  /// It strikes now, and unless it says otherwise lasts to the end.
  void inject(Fault fault) {
    fault.at = now();
    if (fault.lasts == 0s) fault.lasts = scenario_.duration;
    conductor_.schedule(faults_.emplace_back(std::move(fault)));
    run_for(0s);
  }
  void drop_reply(const std::string& client, wire::ApiKey api = wire::ApiKey::produce) {
    inject({.kind = FaultKind::drop_response,
            .targets = {client_named(client)},
            .api = api,
            .count = 1});
  }
  void refuse(const std::string& client, wire::ErrorCode error,
              wire::ApiKey api = wire::ApiKey::produce) {
    inject({.kind = FaultKind::error_response,
            .targets = {client_named(client)},
            .api = api,
            .count = 1,
            .error = error});
  }
  /// From the other servers, for longer than its session lasts. Clients still reach it.
  void cut_off(const Target& broker) {
    inject({.kind = FaultKind::network_partition,
            .targets = {broker},
            .lasts = 10s,
            .from = {{TargetKind::brokers}, {TargetKind::zookeepers}}});
  }

  /// Ends the run, and gives each violation as "check, clause: cause".
  std::vector<std::string> violations() {
    scenario_.duration = now();
    conductor_.call_time();
    conductor_.conclude();
    result = run_.finish(std::nullopt);
    std::vector<std::string> found;
    for (const Violation& each : result.violations) {
      found.push_back(fmt::format("{}, {}: {}", name(each.check), each.clause, name(each.cause)));
    }
    return found;
  }
  const Violation& first() const { return result.violations.at(0); }
  const RecordCounts& records() const { return result.totals.records; }

  RunResult result;

 private:
  static Scenario load_with(const std::vector<std::string>& settings) {
    auto document = parse_file(R"({
      "duration": "10m",
      "cluster": {"config": {"min.insync.replicas": 2, "zookeeper.session.timeout.ms": 4000,
                             "offsets.topic.num.partitions": 1,
                             "transaction.state.log.num.partitions": 1,
                             "group.initial.rebalance.delay.ms": 0}},
      "topics": {"orders": {"assignment": [[1, 2, 3]], "id_header": "id"}}
    })",
                               "guests.json");
    auto loaded = load_document(std::move(*document), "guests.json", settings, Use::serve);
    if (!loaded) throw std::invalid_argument(loaded.error().message);
    return std::move(loaded->scenario);
  }

  Scenario scenario_;
  const RunOptions options_;
  std::deque<Fault> faults_;
  SimulatedRun run_;
  Conductor conductor_;
};

/// An outside producer, whose records have their name as their value and in the header "id".
class GuestProducer : private client::ProducerListener {
 public:
  /// It is ready to send to `topic`, and knows where its partitions are.
  explicit GuestProducer(GuestRun& run, const Properties& config = {}, std::string topic = "orders",
                         const std::string& client = "app")
      : run_(run),
        topic_(std::move(topic)),
        producer_(run.runtime_of(client), run.settings_of(client, *parse_producer_settings(config)),
                  *this) {
    producer_.prepare(topic_);
    if (config.contains("transactional.id")) {
      run.await<wire::ErrorCode>(
          [&](auto done) { return producer_.init_transactions(std::move(done)); });
    }
    run.run_until([this] { return producer_.ready(); });
  }

  client::Producer* operator->() { return &producer_; }

  void send(const std::string& name, client::ProducerRecord record = {}) {
    const wire::RecordHeader header{"id", as_bytes(name)};
    record.topic = topic_;
    record.value = as_bytes(name);
    record.headers = {&header, 1};
    const auto admission = producer_.send(record);
    if (admission && *admission == client::Admission::accepted) ++waiting_;
  }
  void flush() {
    run_.run_until([this] { return waiting_ == 0; });
  }
  /// Each in a request of its own.
  void write(std::initializer_list<std::string> names) {
    for (const std::string& name : names) {
      send(name);
      flush();
    }
  }
  /// Names that it has not used yet.
  void write(int count) {
    for (int i = 0; i < count; ++i) send(fmt::format("{} {}", run_.now().count(), i));
    flush();
  }
  wire::ErrorCode commit() {
    return run_.await<wire::ErrorCode>(
        [&](auto done) { return producer_.commit_transaction(std::move(done)); });
  }
  wire::ErrorCode abort() {
    return run_.await<wire::ErrorCode>(
        [&](auto done) { return producer_.abort_transaction(std::move(done)); });
  }

  std::int64_t acknowledged = 0;
  /// One for each batch that has failed.
  std::vector<wire::ErrorCode> errors;

 private:
  void on_delivery(const client::Delivery& delivery) override {
    waiting_ -= std::ssize(delivery.records);
    if (delivery.error != wire::ErrorCode::none) return errors.push_back(delivery.error);
    acknowledged += std::ssize(delivery.records);
  }

  GuestRun& run_;
  std::string topic_;
  std::int64_t waiting_ = 0;
  client::Producer producer_;
};

}  // namespace faultline::scenario
