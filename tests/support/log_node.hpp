#pragma once

#include <string>
#include <vector>

#include "core/log/log_store.hpp"
#include "core/runtime/files.hpp"
#include "core/wire/batch_builder.hpp"
#include "tests/support/simulated_node.hpp"

namespace faultline::log {

/// A simulated node with a data directory, whose log of interest is orders-0.
class LogNode : public SimulatedNode {
 public:
  static constexpr std::string_view directory = "data/logs/orders-0";

  explicit LogNode(const TopicSettings& topic = {}, std::uint64_t seed = 1) : SimulatedNode(seed) {
    settings.broker_id = BrokerId(1);
    settings.log_dir = "data/logs";
    settings.topic_defaults = topic;
    reopen();
  }

  Log& log() { return store->get_or_create({"orders", 0}); }
  WallTime now() { return runtime().clock().wall_time(); }

  /// Recovers the directory, and leaves LogStore::start to the caller.
  void open() {
    store.reset();
    store =
        *LogStore::open(runtime(), settings, [this](std::error_code e) { errors.push_back(e); });
  }
  void reopen() {
    open();
    wait([&](Callback<> done) { return store->start(std::move(done)); });
  }
  void close(BrokerEpoch epoch = BrokerEpoch(7)) {
    wait([&](Callback<> done) { return store->close(epoch, std::move(done)); });
  }
  void flush() {
    wait([&](Callback<> done) { return log().flush(std::move(done)); });
  }

  /// Runs until the operation calls back or the process dies.
  void wait(const std::function<Handle(Callback<>)>& start) {
    bool finished = false;
    Handle pending;
    execute([&] { pending = start([&] { finished = true; }); });
    if (!run_until([&] { return finished || !process().running(); })) {
      throw std::runtime_error("the operation never called back");
    }
  }

  /// A batch with a record for each value, stamped with the present time unless another is given.
  wire::RecordBatch batch_of(const std::vector<std::string>& values,
                             wire::ProducerStamp producer = {}, std::optional<WallTime> time = {}) {
    wire::BatchBuilder builder;
    for (const std::string& value : values) {
      builder.add({.timestamp = time.value_or(now()), .value = as_bytes(value)});
    }
    return builder.build(producer);
  }

  /// Each value in a batch of its own.
  void append(const std::vector<std::string>& values, LeaderEpoch epoch = LeaderEpoch(0)) {
    for (const std::string& value : values) {
      if (!log().append_as_leader(batch_of({value}).bytes(), epoch)) {
        throw std::runtime_error("the log refused a batch");
      }
    }
  }

  /// From the log's start to its end.
  std::vector<wire::RecordBatch> batches() {
    std::vector<wire::RecordBatch> all;
    for (Offset next = log().start_offset(); next < log().end_offset();) {
      wire::BatchSplitter read(*log().read({next, log().end_offset(), 1 << 20}));
      while (const auto batch = read.next()) all.push_back(*batch);
      if (all.empty() || all.back().end_offset() <= next)
        throw std::runtime_error("a read stalled");
      next = all.back().end_offset();
    }
    return all;
  }

  std::vector<std::string> values() {
    std::vector<std::string> all;
    for (const wire::RecordBatch& batch : batches()) {
      wire::RecordReader records(batch);
      while (const auto record = records.next()) all.emplace_back(as_text(*record->value));
    }
    return all;
  }

  /// The paths of the log's files that end in `suffix`, in order.
  std::vector<std::string> files(std::string_view suffix) {
    std::vector<std::string> paths;
    for (const std::string& name : machine().list_files(std::string(directory))) {
      if (name.ends_with(suffix)) paths.push_back(fmt::format("{}/{}", directory, name));
    }
    return paths;
  }
  std::string content_of(const std::string& path) {
    return std::string(machine().read_file(path).value().flatten().text());
  }
  void overwrite(const std::string& path, std::string_view content) {
    if ((*disk().open(path, OpenMode::replace))->append(Bytes::copy_of(content))) {
      throw std::runtime_error("cannot write " + path);
    }
  }

  BrokerSettings settings;
  std::vector<std::error_code> errors;
  std::unique_ptr<LogStore> store;
};

}  // namespace faultline::log
