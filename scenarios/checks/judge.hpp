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
struct Scenario;

using FaultId = Id<struct FaultIdTag, std::int32_t>;

/// How a process ended.
enum class NodeExit {
  clean,   ///< it finished a clean stop
  killed,  ///< a fault ended it: a kill, a power loss or a wipe
  failed,  ///< it gave up, as a broker does on a disk error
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
        HistorySink* sink = nullptr);
  ~Judge() override;

  void observe(const Event& event) override;
  History& history();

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

  /// For brokers and ZooKeeper servers, their first start included. Clients are optional.
  void node_started(const std::string& node);
  void node_exited(const std::string& node, NodeExit how, std::string_view reason = {});

  /// These two end the run: call finish() next, with no final logs.
  void assertion_failed(std::string_view node, std::string_view message);
  /// The run was spinning without advancing time.
  void livelocked(std::string_view detail);

  /// Whether the liveness condition holds: as far as the nodes that are back allow, partitions are
  /// led and fully replicated, no send is open and groups have read everything. Ask once faults
  /// have healed and producers have stopped. It costs at most one pass over the partitions, and
  /// next to nothing while the answer is no for the same reason as before.
  bool drained();

  /// What the leader of a partition holds at the end: whole record batches, as stored, from the one
  /// that holds `start` to the end of the log. Call it once for each partition that has a running
  /// leader, those of __consumer_offsets too. The others count as offline.
  void final_log(const TopicPartition& partition, Offset start, const Payload& batches);

  /// Call it once, before the nodes are torn down. Whatever comes afterwards is ignored.
  RunResult finish();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace faultline::scenario
