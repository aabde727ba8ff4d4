#include "core/transaction/coordinator.hpp"

#include <algorithm>
#include <set>

#include "core/transaction/partition_for.hpp"
#include "core/transaction/shard.hpp"

namespace faultline::transaction {

using wire::ErrorCode;

namespace {

bool is_kafka_state(std::string_view text) {
  for (int state = 0; state <= static_cast<int>(TransactionState::complete_abort); ++state) {
    if (text == name(static_cast<TransactionState>(state))) return true;
  }
  // Kafka passes through these two, and never stores them.
  return text == "Dead" || text == "PrepareEpochFence";
}

}  // namespace

Coordinator::Coordinator(Runtime& runtime, const BrokerSettings& settings,
                         journal::Journal& journal, const replication::ClusterImage& cluster)
    : runtime_(runtime),
      settings_(settings),
      journal_(journal),
      markers_(runtime, settings, cluster) {}

Coordinator::~Coordinator() = default;

void Coordinator::on_elected(std::int32_t partition, LeaderEpoch epoch) {
  runtime_.log(LogLevel::debug, "coordinating {}-{} in epoch {}", transactions_topic, partition,
               epoch);
  auto& shard = shards_[partition];
  if (shard) return shard->on_reelected(epoch);
  shard = std::make_unique<Shard>(runtime_, settings_, journal_, markers_, partition, epoch);
}

void Coordinator::on_resigned(std::int32_t partition) {
  if (const auto held = shards_.extract(partition)) held.mapped()->resign();
}

Result<Shard*, ErrorCode> Coordinator::shard_of(const std::string& id) {
  if (id.empty() || id.size() > journal::longest_stored_string) return ErrorCode::invalid_request;
  if (shards_.empty()) return ErrorCode::not_coordinator;
  const auto found = shards_.find(partition_for(id, journal_.partition_count()));
  if (found == shards_.end()) return ErrorCode::not_coordinator;
  if (found->second->loading()) {
    runtime_.probe("transaction.request-during-load");
    return ErrorCode::coordinator_load_in_progress;
  }
  if (runtime_.perturbed("broker.transaction-coordinator-is-unavailable")) {
    return ErrorCode::coordinator_not_available;
  }
  return found->second.get();
}

bool Coordinator::needs_producer_id(const std::string& id) {
  const auto shard = shard_of(id);
  return shard && (*shard)->transaction(id).needs_producer_id();
}

void Coordinator::initialize(const wire::InitProducerIdRequest& request, ProducerId fresh,
                             Callback<wire::InitProducerIdResponse> reply) {
  const wire::Millis timeout = request.transaction_timeout_ms;
  if (timeout <= 0ms || timeout > settings_.transactions.max_timeout) {
    return reply({.error_code = ErrorCode::invalid_transaction_timeout});
  }
  const auto shard = shard_of(*request.transactional_id);
  if (!shard) return reply({.error_code = shard.error()});

  std::optional<Identity> caller;
  if (request.producer_id.valid()) caller = {request.producer_id, request.producer_epoch};
  HostedTransaction& hosted = (*shard)->find_or_create(*request.transactional_id);
  const std::optional<Status>& status = hosted.transaction().status();
  if (status && status->state == TransactionState::ongoing && !caller) {
    runtime_.probe("transaction.successor-finds-it-open");
  }
  if (status && caller && caller == status->bumped_from) {
    runtime_.probe("transaction.bump-is-repeated");
  }
  hosted.handle(
      [&](Transaction& held) { return held.initialize(caller, timeout, fresh, wall_time()); },
      [&status, reply = std::move(reply)](ErrorCode error) mutable {
        if (error != ErrorCode::none) return reply({.error_code = error});
        reply({.producer_id = status->producer.id, .producer_epoch = status->producer.epoch});
      });
}

void Coordinator::add(const std::string& id, Identity caller,
                      std::span<const TopicPartition> partitions, Callback<ErrorCode> reply) {
  const auto shard = shard_of(id);
  if (!shard) return reply(shard.error());
  runtime_.charge(Work::partition, partitions.size());
  (*shard)->find_or_create(id).handle(
      [&](Transaction& held) { return held.add(caller, partitions, wall_time()); },
      std::move(reply));
}

void Coordinator::end(const std::string& id, Identity caller, bool commit,
                      Callback<ErrorCode> reply) {
  const auto shard = shard_of(id);
  if (!shard) return reply(shard.error());
  (*shard)->find_or_create(id).handle(
      [&](Transaction& held) { return held.end(caller, commit, wall_time()); }, std::move(reply));
}

wire::ConfirmWritesResponse Coordinator::confirm(const wire::ConfirmWritesRequest& request) {
  const auto shard = shard_of(request.transactional_id);
  if (!shard) return {.errors = std::vector(request.writes.size(), shard.error())};
  const Transaction& held = (*shard)->transaction(request.transactional_id);
  wire::ConfirmWritesResponse response{(*shard)->epoch()};
  for (const auto& [partition, producer, epoch] : request.writes) {
    response.errors.push_back(held.confirm({producer, epoch}, partition));
  }
  return response;
}

wire::DescribeTransactionsResponse::Transaction Coordinator::describe(const std::string& id) {
  const auto shard = shard_of(id);
  if (!shard) return {shard.error(), id};
  const auto& status = (*shard)->transaction(id).status();
  if (!status) return {ErrorCode::transactional_id_not_found, id};
  return {.transactional_id = id,
          .transaction_state = std::string(name(status->state)),
          .transaction_timeout_ms = status->timeout,
          .transaction_start_time_ms = status->start_time,
          .producer_id = status->producer.id,
          .producer_epoch = status->producer.epoch,
          .topics = wire::by_topic(status->partitions)};
}

wire::ListTransactionsResponse Coordinator::list(
    const wire::ListTransactionsRequest& request) const {
  if (std::ranges::any_of(shards_, [](const auto& entry) { return entry.second->loading(); })) {
    return {.error_code = ErrorCode::coordinator_load_in_progress};
  }
  const std::set states(request.state_filters.begin(), request.state_filters.end());
  const std::set producers(request.producer_id_filters.begin(), request.producer_id_filters.end());
  wire::ListTransactionsResponse response;
  for (const std::string& state : states) {
    if (!is_kafka_state(state)) response.unknown_state_filters.push_back(state);
  }
  for (const auto& [partition, shard] : shards_) {
    for (const auto& [id, hosted] : shard->all()) {
      const auto& status = hosted.transaction().status();
      if (!status || (!producers.empty() && !producers.contains(status->producer.id))) continue;
      const std::string state(name(status->state));
      if (!states.empty() && !states.contains(state)) continue;
      response.transaction_states.push_back({id, status->producer.id, state});
    }
  }
  return response;
}

}  // namespace faultline::transaction
