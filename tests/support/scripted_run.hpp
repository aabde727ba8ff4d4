#pragma once

#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

#include "core/group/records.hpp"
#include "core/wire/batch_builder.hpp"
#include "scenarios/checks/judge.hpp"
#include "scenarios/model/load.hpp"

/// Feeds a Judge a history that a test writes step by step. Nothing here keeps Kafka's rules, so a
/// test can break any of them.
namespace faultline::scenario {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// One partition on brokers 1 to 3. Broker 1 leads at first, and each batch has one record.
class ScriptedPartition {
 public:
  ScriptedPartition(Judge& judge, TopicPartition partition)
      : name(std::move(partition)), judge_(judge) {
    for (const int broker : {1, 2, 3}) recover(broker, 0);
    elect(1, {1, 2, 3});
  }

  /// What the controller stores, and no more.
  void store(int new_leader, const std::vector<int>& new_isr, const std::vector<int>& elr = {}) {
    if (new_leader != leader) epoch = epoch.next();
    leader = new_leader;
    isr = new_isr;
    version_ = version_.next();
    judge_.observe(event::PartitionChanged{name, version_, BrokerId(leader), epoch, ids({1, 2, 3}),
                                           ids(isr), ids(elr)});
  }
  void elect(int new_leader, const std::vector<int>& new_isr) {
    leader = -1;
    store(new_leader, new_isr);
    judge_.observe(event::LeadershipTaken{BrokerId(leader), name, epoch, end(leader)});
  }
  void elect_uncleanly(int new_leader) {
    judge_.observe(event::UncleanElection{name, BrokerId(new_leader), epoch.next()});
    elect(new_leader, {new_leader});
  }

  Offset append(const wire::NewRecord& record, wire::ProducerStamp stamp = {}) {
    return append_as_leader(leader, epoch, record, stamp);
  }
  Offset append_as_leader(int broker, LeaderEpoch in, const wire::NewRecord& record,
                          wire::ProducerStamp stamp = {}) {
    wire::BatchBuilder builder;
    builder.add(record);
    const Offset offset = end(broker);
    write(broker, builder.build(stamp).placed(offset, in, TimestampType::create_time, {}), true);
    return offset;
  }
  void write(int broker, const wire::RecordBatch& batch, bool as_leader) {
    judge_.observe(event::Appended{BrokerId(broker), name, batch.base_offset(), batch.end_offset(),
                                   batch.leader_epoch(), as_leader, batch.bytes()});
    logs[broker].push_back(batch);
  }
  /// Copies from the follower's end on, without looking at what it has.
  void fetch(int follower) {
    while (end(follower) < end(leader)) write(follower, logs[leader][end(follower).value], false);
  }
  void move_watermark(int broker, Offset to) {
    judge_.observe(event::HighWatermarkMoved{BrokerId(broker), name, to, epoch, broker == leader});
  }
  /// The ISR fetches everything, and the leader's high watermark follows.
  void commit() {
    for (const int member : isr) fetch(member);
    move_watermark(leader, end(leader));
  }

  void truncate(int broker, std::int64_t to) {
    judge_.observe(event::Truncated{BrokerId(broker), name, end(broker), Offset(to)});
    logs[broker].erase(logs[broker].begin() + to, logs[broker].end());
  }
  void recover(int broker, std::int64_t records) {
    logs[broker].erase(logs[broker].begin() + records, logs[broker].end());
    judge_.observe(event::LogOpened{BrokerId(broker), name, Offset(0), Offset(records)});
  }
  void move_start(std::int64_t to) {
    start = Offset(to);
    judge_.observe(event::LogStartMoved{BrokerId(leader), name, start});
  }
  /// A follower drops all that it has, copies the leader's log and is let into the ISR.
  void resync(int follower) {
    truncate(follower, 0);
    fetch(follower);
    std::vector<int> larger = isr;
    if (std::ranges::count(isr, follower) == 0) larger.push_back(follower);
    store(leader, larger);
  }
  /// Every follower resyncs, and all is committed.
  void repair() {
    for (const int broker : {1, 2, 3}) {
      if (broker != leader) resync(broker);
    }
    commit();
  }

  Offset end(int broker) { return Offset(std::ssize(logs[broker])); }
  void hand_over() {
    if (leader < 0) return;
    Payload batches;
    for (const wire::RecordBatch& batch : logs[leader]) {
      if (batch.end_offset() > start) batches.append(batch.bytes());
    }
    judge_.final_log(name, start, batches);
  }

  const TopicPartition name;
  int leader = -1;
  LeaderEpoch epoch;
  std::vector<int> isr;
  Offset start{0};
  std::map<int, std::vector<wire::RecordBatch>> logs;

 private:
  static std::vector<BrokerId> ids(const std::vector<int>& brokers) {
    return {brokers.begin(), brokers.end()};
  }

  Judge& judge_;
  PartitionEpoch version_;
};

/// Gives a ScriptedRun the group "billing", which then has to read everything.
inline const std::string with_group = R"(groups={"billing":{"topics":["orders"],"consumers":2}})";

/// Topic "orders" has replication 3 and min.insync.replicas 2, and "app" has the default settings.
class ScriptedRun {
 public:
  /// Each of `settings` is the KEY=VALUE of a --set.
  explicit ScriptedRun(const std::vector<std::string>& settings = {}, HistorySink* sink = nullptr)
      : scenario(load_with(settings)), judge(scenario, 1, [this] { return now; }, sink) {
    judge.time_zero();
  }

  RecordId send(KeyNumber key = {}, Duration late = {}) {
    const RecordId id = history.sent(app, key, late);
    keys_[id] = key;
    return id;
  }
  /// The leader of orders-0 appends the record.
  Offset append(RecordId id) { return append(id, make_value(id, shape())); }
  Offset append(RecordId id, const Bytes& value, wire::ProducerStamp stamp = {}) {
    const auto id_bytes = encode_id(id);
    const wire::RecordHeader header{id_header, ByteView(id_bytes)};
    const std::string key = key_text(keys_[id]);
    return orders.append(
        {.key = keys_[id].valid() ? std::optional(as_bytes(key)) : std::nullopt,
         .value = is_tombstone(id, shape()) ? std::nullopt : std::optional(value.view()),
         .headers = {&header, 1}},
        stamp);
  }
  void acknowledge(RecordId id, Offset offset) { history.acknowledged(id, 0, offset); }
  /// Appends, commits and acknowledges.
  void deliver(RecordId id) {
    const Offset offset = append(id);
    orders.commit();
    acknowledge(id, offset);
  }
  void produce(int count = 1) {
    for (int i = 0; i < count; ++i) deliver(send());
  }
  /// The leader acknowledges records that it alone has.
  void produce_unreplicated(int count = 1) {
    for (int i = 0; i < count; ++i) {
      const RecordId id = send();
      acknowledge(id, append(id));
    }
  }

  /// Starts a member of "billing" and gives it orders-0.
  ConsumerLife join(const std::string& name, int generation) {
    const ConsumerLife member = history.consumer_started("billing", name);
    history.assigned(member, Generation(generation), {&orders.name, 1});
    return member;
  }
  void position(ConsumerLife member, std::int64_t offset, PositionSource source) {
    history.positioned(member, orders.name, Offset(offset), source);
  }
  ConsumerLife start_reading() {
    const ConsumerLife member = join("billing-1.1", 1);
    position(member, 0, PositionSource::no_commit);
    return member;
  }
  /// Polls the leader's records at offsets [from, to).
  void read(ConsumerLife member, std::int64_t from, std::int64_t to) {
    for (std::int64_t offset = from; offset < to; ++offset) {
      wire::RecordReader reader(orders.logs[orders.leader][offset]);
      history.polled(member, orders.name, Offset(offset), content_of(*reader.next()));
    }
  }
  CommitId attempt_commit(ConsumerLife member, std::int64_t offset) {
    return history.commit_attempted(member, orders.name, Offset(offset));
  }
  /// The coordinator writes a commit, or with none a tombstone.
  void store_commit(std::optional<std::int64_t> offset) {
    group::OffsetRecord record{"billing", orders.name};
    if (offset) record.value = group::CommittedOffset{Offset(*offset)};
    const Bytes key = group::encode_key(record);
    const std::optional<Bytes> value = group::encode_value(record);
    offsets.append(
        {.key = key.view(), .value = value ? std::optional(value->view()) : std::nullopt});
    offsets.commit();
  }
  void commit(ConsumerLife member, std::int64_t offset) {
    const CommitId attempt = attempt_commit(member, offset);
    store_commit(offset);
    history.commit_acknowledged(attempt);
  }

  FaultId fault(FaultKind kind, const std::string& node, Duration lasts = 10s) {
    return judge.fault_applied({.kind = kind, .targets = {Target{}}, .lasts = lasts}, {node});
  }
  void crash(FaultKind kind, int broker, Duration lasts = 10s) {
    fault(kind, node(broker), lasts);
    judge.node_exited(node(broker), NodeExit::killed);
  }
  /// The broker comes back with this many records of orders-0.
  void restart(int broker, std::int64_t records) {
    judge.node_started(node(broker));
    orders.recover(broker, records);
    judge.observe(event::BrokerRegistered{BrokerId(broker), BrokerEpoch(1), false});
    if (offsets.leader == broker) offsets.elect(broker, offsets.isr);
  }
  static std::string node(int broker) { return "broker-" + std::to_string(broker); }

  /// Ends the run, and gives each violation as "check: cause".
  std::vector<std::string> violations() {
    orders.hand_over();
    offsets.hand_over();
    return violations_without_final_logs();
  }
  std::vector<std::string> violations_without_final_logs() {
    result = judge.finish();
    std::vector<std::string> found;
    for (const Violation& violation : result.violations) {
      found.push_back(fmt::format("{}: {}", name(violation.check), name(violation.cause)));
    }
    return found;
  }
  const Violation& first() const { return result.violations.at(0); }
  std::vector<std::string> story() const {
    std::vector<std::string> lines;
    for (const auto& [at, text] : first().story) {
      lines.push_back(fmt::format("{:g}s {}", to_seconds(at), text));
    }
    return lines;
  }

  ValueShape shape() const { return scenario.producers.at(0).value_shape(); }

  Duration now{};
  const Scenario scenario;
  Judge judge;
  History& history = judge.history();
  ScriptedPartition orders{judge, {"orders", 0}};
  ScriptedPartition offsets{judge, {std::string(offsets_topic), 0}};
  ProducerLife app = history.producer_started("app", "app-1.1");
  RunResult result;

 private:
  static Scenario load_with(const std::vector<std::string>& settings) {
    auto loaded = load(R"({
      "duration": "100s",
      "cluster": {"config": {"min.insync.replicas": 2, "offsets.topic.num.partitions": 1}},
      "topics": {"orders": {"partitions": 1, "replication_factor": 3}},
      "producers": {"app": {"topic": "orders", "size": 20}}
    })",
                       "scripted.json", settings);
    if (!loaded) throw std::invalid_argument(loaded.error().message);
    return std::move(loaded->scenario);
  }

  std::map<RecordId, KeyNumber> keys_;
};

}  // namespace faultline::scenario
