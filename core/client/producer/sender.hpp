#pragma once

#include <functional>
#include <map>

#include "core/client/cluster_view.hpp"
#include "core/client/producer/partition_queue.hpp"
#include "core/wire/messages/produce.hpp"

namespace faultline::client {

/// Carries the batches that are due to their leaders, and the answers back to their queues. It
/// looks only at the queues with something to send, and only at those of the broker concerned.
class Sender {
 public:
  struct Handlers {
    /// Some queues have had answers. It may destroy the sender.
    std::function<void()> on_answers;
    /// Some batches wait for a producer id. It must not call back.
    std::function<void()> on_id_needed;
  };

  /// `settings` and `cluster` have to outlive it.
  Sender(Runtime& runtime, const ProducerSettings& settings, ClusterView& cluster,
         Handlers handlers)
      : runtime_(runtime), settings_(settings), cluster_(cluster), handlers_(std::move(handlers)) {}

  /// The next batch of `queue` may have become due earlier.
  void schedule(PartitionQueue& queue);
  /// Anything may have changed: leaders, connections, or what the queues hold.
  void reschedule_all();

  ProducerId producer_id() const { return producer_id_; }
  void set_producer_id(ProducerId id);
  /// Whether batches wait linger.ms to fill up.
  void set_lingering(bool lingering);

 private:
  struct Destination {
    Destination(Clock& clock, std::function<void()> drain) : timer(clock, std::move(drain)) {}

    std::vector<PartitionQueue*> queues;
    Timer timer;
  };

  /// One batch of a request, and in the end its answer.
  struct Attempt {
    PartitionQueue* queue;
    AttemptId id = 0;
    wire::ErrorCode error = wire::ErrorCode::none;
    Offset base_offset;
  };

  Destination& destination(BrokerId broker);
  void drain(BrokerId broker);
  std::optional<Instant> due_at(const PartitionQueue& queue, bool linger);
  std::vector<Attempt> choose_batches(Destination& to);
  void send(BrokerId broker, std::vector<Attempt> attempts);
  void read_answers(const Result<wire::ProduceResponse>& response,
                    std::vector<Attempt>& attempts) const;
  void deliver_answers(BrokerId broker, const std::vector<Attempt>& attempts);

  Runtime& runtime_;
  const ProducerSettings& settings_;
  ClusterView& cluster_;
  Handlers handlers_;

  /// By leader, and under none while there is no leader.
  std::map<BrokerId, Destination> destinations_;
  ProducerId producer_id_;
  bool lingering_ = true;
  Scope requests_;
};

}  // namespace faultline::client
