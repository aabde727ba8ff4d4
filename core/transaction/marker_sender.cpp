#include "core/transaction/marker_sender.hpp"

#include <algorithm>
#include <set>

namespace faultline::transaction {

using wire::ErrorCode;

namespace {

/// The answers to a request in the order of its partitions, which is how Faultline's brokers reply.
std::vector<ErrorCode> errors_in(const wire::WriteTxnMarkersResponse& response) {
  std::vector<ErrorCode> errors;
  for (const auto& marker : response.markers) {
    for (const auto& topic : marker.topics) {
      for (const auto& partition : topic.partitions) errors.push_back(partition.error_code);
    }
  }
  return errors;
}

}  // namespace

MarkerSender::MarkerSender(Runtime& runtime, const BrokerSettings& settings,
                           const replication::ClusterImage& cluster)
    : runtime_(runtime),
      settings_(settings),
      cluster_(cluster),
      peers_(runtime, cluster, fmt::format("broker-{}-markers", settings.broker_id)),
      serial_{settings.broker_id},
      retry_(runtime, {10ms, 500ms}, [this] { dispatch_soon(std::exchange(failed_, {})); }) {}

Handle MarkerSender::send(const wire::Marker& marker, const std::vector<TopicPartition>& partitions,
                          Callback<> done) {
  if (partitions.empty()) return runtime_.clock().soon(std::move(done));
  const auto job = std::make_shared<Job>(Job{marker, partitions.size(), std::move(done)});
  Errands errands;
  for (const TopicPartition& partition : partitions) {
    const Duration delay = runtime_.perturbing_delay("broker.markers-are-put-off");
    if (delay == Duration::zero()) {
      errands.push_back({job, partition});
    } else {
      scope_.keep(runtime_.clock().after(
          delay, [this, errand = Errand{job, partition}] { dispatch_soon({errand}); }));
    }
  }
  dispatch_soon(std::move(errands));
  return job->done.handle();
}

void MarkerSender::dispatch_soon(Errands errands) {
  if (errands.empty()) return;
  std::ranges::move(errands, std::back_inserter(ready_));
  if (!dispatching_.pending()) dispatching_ = runtime_.clock().soon([this] { dispatch(); });
}

void MarkerSender::dispatch() {
  std::set<BrokerId> leaders;
  for (Errand& errand : std::exchange(ready_, {})) {
    if (!errand.job->done.pending()) continue;
    const auto* state = cluster_.partition(errand.partition.topic, errand.partition.partition);
    if (state == nullptr) {
      runtime_.probe("transaction.marker-for-deleted-topic");
      finish(errand);
    } else if (cluster_.broker(state->leader) == nullptr) {
      retry(std::move(errand));
    } else {
      errand.leader_epoch = state->leader_epoch;
      destinations_[state->leader].waiting.push_back(std::move(errand));
      leaders.insert(state->leader);
    }
  }
  for (const BrokerId leader : leaders) {
    if (!destinations_[leader].request.pending()) send_to(leader);
  }
}

void MarkerSender::send_to(BrokerId broker) {
  if (const auto* self = cluster_.broker(serial_.sender)) {
    serial_.sender_epoch = std::max(serial_.sender_epoch, self->epoch);
  }
  ++serial_.number;
  Destination& to = destinations_[broker];
  wire::WriteTxnMarkersRequest request{.serial = serial_};
  const Job* previous = nullptr;
  for (const auto& [job, partition, leader_epoch] : to.waiting) {
    if (std::exchange(previous, job.get()) != job.get()) {
      const auto& [producer, epoch, committed, coordinator_epoch] = job->marker;
      request.markers.push_back({producer, epoch, committed, {}, coordinator_epoch});
    }
    auto& topics = request.markers.back().topics;
    if (topics.empty() || topics.back().name != partition.topic) {
      topics.push_back({.name = partition.topic, .leader_epochs = std::vector<LeaderEpoch>()});
    }
    topics.back().partition_indexes.push_back(partition.partition);
    topics.back().leader_epochs->push_back(leader_epoch);
  }
  runtime_.charge(Work::partition, to.waiting.size());
  // A little longer than the leader waits, so that one slow partition does not fail the others.
  to.request = peers_.connection(broker)->send(
      request, settings_.request_timeout + 1s,
      [this, &to, sent = std::exchange(to.waiting, {})](
          const Result<wire::WriteTxnMarkersResponse>& response) mutable {
        // Their leaders may have changed while they waited.
        dispatch_soon(std::exchange(to.waiting, {}));
        on_response(response, std::move(sent));
      });
}

void MarkerSender::on_response(const Result<wire::WriteTxnMarkersResponse>& response,
                               Errands sent) {
  std::vector<ErrorCode> errors;
  if (response) errors = errors_in(*response);
  if (errors.size() != sent.size()) errors.assign(sent.size(), ErrorCode::network_exception);
  for (std::size_t index = 0; index < sent.size(); ++index) {
    const ErrorCode error = errors[index];
    // A partition that knows a later epoch of the producer is past this transaction.
    if (error == ErrorCode::none || error == ErrorCode::invalid_producer_epoch) {
      finish(sent[index]);
      continue;
    }
    if (error == ErrorCode::transaction_coordinator_fenced) {
      runtime_.probe("transaction.marker-from-deposed-coordinator");
    }
    runtime_.log(LogLevel::debug, "marker for {}: {}", sent[index].partition, error);
    retry(std::move(sent[index]));
  }
  if (failed_.empty()) retry_.reset();
}

void MarkerSender::retry(Errand errand) {
  runtime_.probe("transaction.marker-is-retried");
  failed_.push_back(std::move(errand));
  retry_.later();
}

void MarkerSender::finish(const Errand& errand) {
  if (--errand.job->partitions_left == 0) errand.job->done();
}

}  // namespace faultline::transaction
