#include "core/transaction/write_gate.hpp"

#include "core/transaction/partition_for.hpp"

namespace faultline::transaction {

using wire::ErrorCode;

namespace {

BrokerId coordinator_of(const std::string& id, const replication::ClusterImage& cluster) {
  const auto* topic = cluster.topic(transactions_topic);
  if (topic == nullptr || topic->partitions.empty()) return {};
  const auto count = static_cast<std::int32_t>(topic->partitions.size());
  return topic->partitions[partition_for(id, count)].leader;
}

}  // namespace

WriteGate::WriteGate(Runtime& runtime, const BrokerSettings& settings,
                     replication::Replicas& replicas)
    : runtime_(runtime),
      settings_(settings),
      replicas_(replicas),
      peers_(runtime, replicas.cluster(), fmt::format("broker-{}-writes", settings.broker_id)) {}

void WriteGate::admit(std::string transactional_id, std::vector<Claim> claims,
                      Callback<Verdicts> done) {
  Verdicts verdicts(claims.size());
  // The check also stops most of the writes that a predecessor makes when it is not fenced.
  if (!settings_.transactions.partition_verification_enable ||
      runtime_.has(Defect::late_transactional_write) ||
      runtime_.has(Defect::unfenced_predecessor)) {
    return done(std::move(verdicts));
  }
  if (transactional_id.empty()) return done(Verdicts(claims.size(), ErrorCode::invalid_request));
  const auto inquiry = std::make_shared<Inquiry>(Inquiry{
      std::move(transactional_id), std::move(claims), std::move(done), std::move(verdicts)});
  inquiry->guards.resize(inquiry->claims.size());
  review(inquiry);
}

bool WriteGate::admit(const wire::MarkerSerial& serial) {
  auto& latest = latest_markers_[serial.sender];
  if (serial < latest) {
    runtime_.probe("transaction.markers-arrive-late");
    return false;
  }
  latest = serial;
  return true;
}

const log::ProducerTable::Producer* WriteGate::known_producer(const Claim& claim) {
  const auto leader = replicas_.leader_of(claim.partition);
  return leader ? (*leader)->log().producers().find(claim.producer.id) : nullptr;
}

void WriteGate::review(const std::shared_ptr<Inquiry>& inquiry) {
  if (!inquiry->done.pending()) return;
  // All of them again, since a transaction that was open may have ended while others were
  // confirmed.
  std::vector<std::size_t> asked;
  for (std::size_t index = 0; index < inquiry->claims.size(); ++index) {
    if (must_ask(*inquiry, index)) asked.push_back(index);
  }
  asked.empty() ? conclude(*inquiry) : ask(inquiry, std::move(asked));
}

bool WriteGate::must_ask(Inquiry& inquiry, std::size_t index) {
  const Claim& claim = inquiry.claims[index];
  const auto leader = replicas_.leader_of(claim.partition);
  if (!leader || inquiry.verdicts[index] != ErrorCode::none) return false;
  const auto* known = known_producer(claim);
  if (known != nullptr && claim.producer.epoch < known->epoch) {
    inquiry.verdicts[index] = ErrorCode::invalid_producer_epoch;
    return false;
  }
  if (known != nullptr && claim.producer.epoch == known->epoch &&
      known->transaction_start.valid()) {
    return false;
  }
  const Guard guard{(*leader)->leader_epoch(), known != nullptr ? known->last_marker : Offset()};
  const std::optional<Guard> confirmed_under = std::exchange(inquiry.guards[index], guard);
  if (confirmed_under && confirmed_under != guard)
    runtime_.probe("transaction.confirmation-lapses");
  return confirmed_under != guard;
}

void WriteGate::ask(const std::shared_ptr<Inquiry>& inquiry, std::vector<std::size_t> asked) {
  wire::ConfirmWritesRequest request{inquiry->transactional_id};
  for (const std::size_t index : asked) {
    const auto& [partition, producer] = inquiry->claims[index];
    request.writes.push_back({partition, producer.id, producer.epoch});
  }
  auto on_response = [this, inquiry, asked = std::move(asked)](
                         const Result<wire::ConfirmWritesResponse>& response) {
    const bool answered = response && response->errors.size() == asked.size();
    for (std::size_t at = 0; at < asked.size(); ++at) {
      inquiry->verdicts[asked[at]] =
          answered
              ? judge(inquiry->claims[asked[at]], response->errors[at], response->coordinator_epoch)
              : ErrorCode::network_exception;
    }
    const Duration delay = runtime_.perturbing_delay("broker.confirmation-is-slow");
    if (delay == Duration::zero()) return review(inquiry);
    scope_.keep(runtime_.clock().after(delay, [this, inquiry] { review(inquiry); }));
  };
  auto* coordinator =
      peers_.connection(coordinator_of(request.transactional_id, replicas_.cluster()));
  if (coordinator == nullptr) return on_response(std::make_error_code(std::errc::not_connected));
  scope_.keep(coordinator->send(request, settings_.request_timeout, std::move(on_response)));
}

ErrorCode WriteGate::judge(const Claim& claim, ErrorCode answer, LeaderEpoch coordinator_epoch) {
  // A coordinator whose successor has written a marker here knows nothing of what has ended.
  const auto* known = known_producer(claim);
  if (coordinator_epoch.valid() && known != nullptr &&
      coordinator_epoch.value < known->coordinator_epoch) {
    runtime_.probe("transaction.confirmation-from-deposed-coordinator");
    return ErrorCode::not_coordinator;
  }
  if (answer == ErrorCode::invalid_txn_state) runtime_.probe("transaction.write-arrives-late");
  return answer == ErrorCode::producer_fenced ? ErrorCode::invalid_producer_epoch : answer;
}

void WriteGate::conclude(Inquiry& inquiry) {
  const Instant now = runtime_.clock().now();
  if (now >= next_sweep_) {
    std::erase_if(put_off_, [&](const auto& entry) { return entry.second.until <= now; });
    next_sweep_ = now + settings_.request_timeout;
  }
  for (std::size_t index = 0; index < inquiry.claims.size(); ++index) {
    inquiry.verdicts[index] = keep_in_sequence(inquiry.claims[index], inquiry.verdicts[index]);
  }
  inquiry.done(std::move(inquiry.verdicts));
}

/// A log lets a producer that it does not know start at any sequence. So a second batch that was
/// sent behind the first must not pass while the first is still to be retried.
ErrorCode WriteGate::keep_in_sequence(const Claim& claim, ErrorCode verdict) {
  const bool put_off = wire::retriable(verdict);
  if (put_off) runtime_.probe("transaction.write-is-not-confirmed");
  if ((!put_off && put_off_.empty()) || known_producer(claim) != nullptr) return verdict;

  const std::pair key(claim.producer.id, claim.partition);
  const auto found = put_off_.find(key);
  const bool overtakes = found != put_off_.end() &&
                         found->second.first.epoch == claim.producer.epoch &&
                         found->second.first.base_sequence < claim.producer.base_sequence;
  if (put_off && !overtakes) {
    put_off_[key] = {claim.producer, runtime_.clock().now() + settings_.request_timeout};
  }
  return verdict == ErrorCode::none && overtakes ? ErrorCode::out_of_order_sequence_number
                                                 : verdict;
}

}  // namespace faultline::transaction
