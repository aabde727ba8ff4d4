#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/runtime/events.hpp"
#include "core/runtime/payload.hpp"
#include "scenarios/checks/history_sink.hpp"
#include "scenarios/checks/result.hpp"
#include "scenarios/workload/history.hpp"

namespace faultline::scenario {

struct Fault;
class Guests;
struct Operation;
struct Scenario;
class Spectator;

using FaultId = Id<struct FaultIdTag, std::int32_t>;

/// How a process ended.
enum class NodeExit {
  clean,   ///< it finished a clean stop
  killed,  ///< a fault ended it: a kill, a power loss or a wipe
  failed,  ///< it gave up, as a broker does on a disk error
};

/// How much of a run can be seen.
enum class Vantage {
  everywhere,
  /// Of servers in other processes, only the rare events, and late. The checks `replicas` and
  /// `coordination` need more, and are left out.
  clients,
};

/// Watches one run and gives the verdict. The runner makes it the Observer of every process, hands
/// history() to the workload, and tells it what it does to the cluster. It only listens: it throws
/// nothing into the code that it watches, and changes nothing in the run.
///
/// Nodes go by name: "broker-1", "zookeeper-1", and for a client its instance, as in "app-1".
class Judge final : public Observer {
 public:
  /// `now` is the harness's time, from any origin. `scenario` and `sink`, which is optional,
  /// outlive the judge, and the judge outlives the workload.
  Judge(const Scenario& scenario, std::uint64_t seed, std::function<Duration()> now,
        HistorySink* sink = nullptr, Vantage vantage = Vantage::everywhere);
  ~Judge() override;

  /// Call it before anything happens. `spectator` has to last until finish().
  void admit(Spectator& spectator);

  void observe(const Event& event) override;
  History& history();
  /// Takes what the clients that are not the workload exchange with brokers.
  Guests& guests();

  /// Now is time 0. A run that never gets here fails on liveness.
  void time_zero();
  /// Since time 0, and 0 until then.
  Duration now() const;

  /// Call it before the fault takes effect. `nodes` is what its target resolved to, and is empty
  /// if it hit nothing. `peers` is the other side of a network fault that names one.
  FaultId fault_applied(const Fault& fault, const std::vector<std::string>& nodes,
                        const std::vector<std::string>& peers = {});
  /// A fault that is over in an instant turned out to find nothing to act on at one of its nodes.
  void fault_missed(FaultId fault, const std::string& node);
  /// A `corrupt` fault hit the batch that starts at `base`.
  void batch_damaged(BrokerId broker, const TopicPartition& partition, Offset base);
  /// Not for a fault that lasts for ever. One that is over in an instant need not be healed.
  void fault_healed(FaultId fault);
  /// The kinds of the faults on `node` that have yet to heal.
  std::vector<std::string> faults_in_force(const std::string& node) const;

  /// Call the first before anything is done. The operation has to outlive the judge's use.
  void operation_began(const Operation& operation);
  void operation_ended(const Operation& operation);
  /// Whether an operation is under way, or one of the scenario's has yet to begin.
  bool operations_pending() const;
  /// reset-offsets is about to commit this. History::commit_acknowledged takes the result.
  CommitId reset_attempted(const std::string& group, const TopicPartition& partition,
                           Offset offset);

  /// For brokers and ZooKeeper servers, their first start included. Clients are optional.
  void node_started(const std::string& node);
  void node_exited(const std::string& node, NodeExit how, std::string_view reason = {});

  /// These two end the run: call finish() next, with no final logs.
  void assertion_failed(std::string_view node, std::string_view message);
  /// The run was spinning without advancing time.
  void livelocked(std::string_view detail);

  /// An exception came out of the user's code. It ends the run, as those two do.
  void application_threw(std::string_view where, std::string_view what);
  /// One of the scenario's `checks` does not hold. `moments` go into its story, in order of time.
  void application_failed(const std::string& check, std::string message,
                          std::vector<StoryLine> moments);

  /// As its leader has it. None without a leader.
  Offset high_watermark(const TopicPartition& partition) const;

  /// Whether the liveness condition holds: as far as the nodes that are back allow, partitions are
  /// led and fully replicated, no send, transaction or operation is open and groups have read
  /// everything. Ask once faults have healed and producers have stopped. It costs a pass or two
  /// over the partitions. Without transactions or pipelines, it costs next to nothing while the
  /// answer is no for the same reason.
  bool drained();
  /// The servers' share of that, which can hold while clients are at work: they run, operations
  /// that are due have ended, and partitions are led and fully replicated.
  bool repaired();
  /// The scenario's `duration` has been brought forward to now.
  void duration_changed();

  /// What the leader of a partition holds at the end: whole record batches, as stored, from the one
  /// that holds `start` to the end of the log. Call it once for each partition that has a running
  /// leader, those of the internal topics too. The others count as offline.
  void final_log(const TopicPartition& partition, Offset start, const Payload& batches);

  /// Call it once, before the nodes are torn down. Whatever comes afterwards is ignored.
  RunResult finish();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace faultline::scenario
