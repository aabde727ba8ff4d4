#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

// A producer and a consumer that behave as the Java client's do, but never block. A call that would
// wait takes a callback, which runs later and at most once. Destroying a client is a crash of that
// client: its callbacks never run. A call out of turn, or after the life of its process has ended,
// throws std::logic_error.

namespace faultline {

class Context;

namespace api {
class ConsumerState;
class ProducerState;
}  // namespace api

/// Settings under the Java client's names, such as {{"acks", "all"}}. A name or a value that Kafka
/// would refuse throws std::invalid_argument. `bootstrap.servers` comes from the Context.
using Config = std::map<std::string, std::string>;

/// Hears how an operation ended.
using Done = std::function<void(std::error_code)>;

/// The category of a client's errors. Their values are Kafka's error codes, and their messages
/// Kafka's names for them, such as "REQUEST_TIMED_OUT".
const std::error_category& kafka_category();

struct Header {
  std::string key{};
  std::optional<std::string> value{};

  bool operator==(const Header&) const = default;
};

struct Record {
  std::string topic{};
  std::optional<std::string> key{};
  std::optional<std::string> value{};
  std::vector<Header> headers{};
  /// In a record to be sent, -1 leaves it to the key's hash.
  std::int32_t partition = -1;
  /// Ignored in a record to be sent.
  std::int64_t offset = -1;
  /// In a record to be sent, none stands for the time of sending.
  std::optional<std::chrono::sys_time<std::chrono::milliseconds>> timestamp{};

  bool operator==(const Record&) const = default;
};

struct Partition {
  std::string topic{};
  std::int32_t number = 0;

  bool operator==(const Partition&) const = default;
};

/// A place in a partition: where a record was written, or the next offset to read.
struct Position {
  Partition partition{};
  std::int64_t offset = -1;

  bool operator==(const Position&) const = default;
};

/// What Java's poll() would throw.
struct ConsumerError {
  /// None if no broker gave one.
  std::error_code code{};
  std::string message{};
  /// None if it is about the group.
  std::optional<Partition> partition{};
  /// The partition has no valid offset and auto.offset.reset is "none": it is not read until
  /// seek().
  bool awaits_seek = false;
};

/// Each is optional. The first three are Java's rebalance listener: they may seek and commit, but
/// not poll or close.
struct ConsumerEvents {
  /// Ends every rebalance, with the partitions that it added, which may be none.
  std::function<void(const std::vector<Partition>&)> assigned{};
  /// A commit that is made here ends before the partitions are given up.
  std::function<void(const std::vector<Partition>&)> revoked{};
  /// The group has moved on, so others may own the partitions already.
  std::function<void(const std::vector<Partition>&)> lost{};
  /// The poll goes on afterwards. Without this, an error halts the process.
  std::function<void(const ConsumerError&)> error{};
};

/// The application is busy from the moment a poll answers until it polls again. Heartbeats go on
/// meanwhile, for up to max.poll.interval.ms; rebalances and automatic commits wait.
class Consumer {
 public:
  Consumer(Context& context, const Config& config, ConsumerEvents events = {});
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  ~Consumer();

  /// Has the group share out these topics. Needs a group.id, and excludes assign().
  void subscribe(std::vector<std::string> topics);
  /// Reads just these partitions, using the group, if there is one, only for its offsets.
  void assign(const std::vector<Partition>& partitions);

  /// Answers once there are records, with up to max.poll.records of them. One poll at a time.
  void poll(std::function<void(std::vector<Record>)> take);

  std::vector<Partition> assignment() const;
  /// What the polls so far have reached.
  std::vector<Position> positions() const;
  /// The partition has to be assigned.
  void seek(const Position& position);

  /// Java's commitSync, of positions() or of the given offsets. Needs a group.id.
  void commit(Done done = {});
  void commit(const std::vector<Position>& offsets, Done done = {});

  /// Ends a waiting poll, commits if that is automatic, and leaves the group, within 30 s.
  void close(std::function<void()> done = {});

 private:
  friend class Producer;
  std::weak_ptr<api::ConsumerState> state_;
};

/// What an application has to do once a transactional call, or a send within a transaction, failed.
enum class Remedy {
  none,
  call_again,  ///< the call timed out and its outcome is open: only the same call is allowed
  abort,       ///< the transaction cannot commit: abort it, and then go on
  give_up,     ///< fenced, or refused for good: only a new producer can go on
};

class Producer {
 public:
  explicit Producer(Context& context, const Config& config = {});
  Producer(const Producer&) = delete;
  Producer& operator=(const Producer&) = delete;
  ~Producer();

  /// Where Java would block for metadata or memory, the record and the calls after it wait in line,
  /// for up to max.block.ms. A record that failed may be in the log all the same. The offset is -1
  /// after an error, and under acks=0.
  void send(Record record, std::function<void(std::error_code, const Position&)> done = {});
  /// Answers once the records sent so far have had their outcomes.
  void flush(std::function<void()> done);
  /// A flush after which nothing may be sent, and which fails what is left after 30 s.
  void close(std::function<void()> done = {});

  // These need a transactional.id, and go one at a time.

  /// Fences earlier producers with this id, and waits until their transaction has ended.
  void init_transactions(Done done);
  [[nodiscard]] std::error_code begin_transaction();
  /// The consumer's positions count as committed if and when the transaction commits.
  void send_offsets(const Consumer& consumer, Done done);
  void commit_transaction(Done done);
  void abort_transaction(Done done);
  Remedy remedy() const;

 private:
  std::weak_ptr<api::ProducerState> state_;
};

}  // namespace faultline
