#pragma once

#include <map>
#include <memory>

#include "core/journal/journal.hpp"
#include "core/transaction/marker_sender.hpp"
#include "core/transaction/records.hpp"
#include "core/wire/messages/confirm_writes.hpp"
#include "core/wire/messages/describe_transactions.hpp"
#include "core/wire/messages/init_producer_id.hpp"
#include "core/wire/messages/list_transactions.hpp"

namespace faultline::transaction {

class Shard;

/// Kafka's classic transaction protocol, for the transactional ids whose partition of
/// __transaction_state this broker leads.
///
/// A `reply` may run inside the call that took it, and must not call back into the coordinator. Its
/// errors are those of the latest versions.
class Coordinator {
 public:
  /// All that it is given has to outlive it.
  Coordinator(Runtime& runtime, const BrokerSettings& settings, journal::Journal& journal,
              const replication::ClusterImage& cluster);
  Coordinator(const Coordinator&) = delete;
  ~Coordinator();

  void on_elected(std::int32_t partition, LeaderEpoch epoch);
  /// Forgets the partition's ids, if it holds them, and answers what waits with NOT_COORDINATOR.
  void on_resigned(std::int32_t partition);

  /// Whether initialize() is likely to need a `fresh` producer id. Without one it has to be
  /// retried.
  bool needs_producer_id(const std::string& id);
  /// For a request that has a transactional id.
  void initialize(const wire::InitProducerIdRequest& request, ProducerId fresh,
                  Callback<wire::InitProducerIdResponse> reply);
  /// `partitions` exist and are sorted, and each is there once.
  void add(const std::string& id, Identity caller, std::span<const TopicPartition> partitions,
           Callback<wire::ErrorCode> reply);
  void end(const std::string& id, Identity caller, bool commit, Callback<wire::ErrorCode> reply);

  wire::ConfirmWritesResponse confirm(const wire::ConfirmWritesRequest& request);
  wire::DescribeTransactionsResponse::Transaction describe(const std::string& id);
  wire::ListTransactionsResponse list(const wire::ListTransactionsRequest& request) const;

 private:
  /// The loaded shard that holds `id`, or why there is none.
  Result<Shard*, wire::ErrorCode> shard_of(const std::string& id);
  WallTime wall_time() const { return runtime_.clock().wall_time(); }

  Runtime& runtime_;
  const BrokerSettings& settings_;
  journal::Journal& journal_;
  MarkerSender markers_;
  std::map<std::int32_t, std::unique_ptr<Shard>> shards_;
};

}  // namespace faultline::transaction
