#include "core/client/producer/sender.hpp"

#include <algorithm>
#include <tuple>

namespace faultline::client {

void Sender::schedule(PartitionQueue& queue) {
  if (queue.backlog() == 0) return;
  const BrokerId leader = queue.leader().id;
  Destination& to = destination(leader);
  if (!std::exchange(queue.listed, true)) to.queues.push_back(&queue);
  if (!leader.valid()) return;
  if (const auto due = queue.due_at(lingering_)) to.timer.expire_by(*due);
}

void Sender::reschedule_all() {
  std::vector<PartitionQueue*> queues;
  for (auto& [broker, to] : destinations_) {
    queues.insert(queues.end(), to.queues.begin(), to.queues.end());
    to.queues.clear();
  }
  for (PartitionQueue* queue : queues) {
    queue->listed = false;
    schedule(*queue);
  }
}

void Sender::set_producer_id(ProducerId id) {
  producer_id_ = id;
  reschedule_all();
}

void Sender::set_lingering(bool lingering) {
  if (std::exchange(lingering_, lingering) && !lingering) reschedule_all();
}

Sender::Destination& Sender::destination(BrokerId broker) {
  return destinations_.try_emplace(broker, runtime_.clock(), [this, broker] { drain(broker); })
      .first->second;
}

void Sender::drain(BrokerId broker) {
  Destination& to = destination(broker);
  BrokerConnection& connection = cluster_.connection(broker);
  to.timer.stop();
  // Each answer, and each change of the connection, leads here again.
  while (std::cmp_less(connection.in_flight(), settings_.max_in_flight_requests_per_connection)) {
    std::erase_if(to.queues, [](PartitionQueue* queue) {
      queue->listed = queue->backlog() > 0;
      return !queue->listed;
    });
    Instant earliest = Instant::max();
    for (const PartitionQueue* queue : to.queues) {
      earliest = std::min(earliest, due_at(*queue, lingering_).value_or(earliest));
    }
    if (earliest == Instant::max()) return;
    if (earliest > runtime_.clock().now()) return to.timer.start_at(earliest);
    if (!connection.ready()) return connection.connect();
    send(broker, choose_batches(to));
    if (runtime_.perturbed("producer.connection-drops")) connection.disconnect();
  }
}

std::optional<Instant> Sender::due_at(const PartitionQueue& queue, bool linger) {
  if (!queue.needs_new_id(producer_id_)) return queue.due_at(linger);
  handlers_.on_id_needed();
  return std::nullopt;
}

std::vector<Sender::Attempt> Sender::choose_batches(Destination& to) {
  const Instant now = runtime_.clock().now();
  std::vector<Attempt> attempts;
  std::size_t size = 0;
  auto next = to.queues.begin();
  for (; next != to.queues.end(); ++next) {
    // Once a request leaves, batches that still linger go along.
    if (due_at(**next, false).value_or(Instant::max()) > now) continue;
    size += (*next)->next_size();
    if (!attempts.empty() && std::cmp_greater(size, settings_.max_request_size)) break;
    attempts.push_back({*next});
  }
  // Those that did not fit come first in the next request.
  std::rotate(to.queues.begin(), next, to.queues.end());
  std::ranges::sort(attempts, [](const Attempt& a, const Attempt& b) {
    return a.queue->name() < b.queue->name();
  });
  return attempts;
}

void Sender::send(BrokerId broker, std::vector<Attempt> attempts) {
  wire::ProduceRequest request{.acks = static_cast<std::int16_t>(settings_.acks),
                               .timeout_ms = wire::to_wire_millis(settings_.request_timeout)};
  if (!settings_.transactional_id.empty()) request.transactional_id = settings_.transactional_id;
  for (Attempt& attempt : attempts) {
    ProducerBatch& batch = attempt.queue->take(producer_id_);
    attempt.id = *batch.attempt;
    if (batch.in_doubt) runtime_.probe("producer.batch-in-doubt-is-resent");
    if (batch.stamp && batch.stamp->epoch.value > 0) runtime_.probe("producer.epoch-was-bumped");
    const auto& [topic, partition] = attempt.queue->name();
    if (request.topic_data.empty() || request.topic_data.back().name != topic) {
      request.topic_data.push_back({topic});
    }
    const Bytes& records =
        batch.content.encode(batch.stamp.value_or(wire::ProducerStamp()), runtime_);
    request.topic_data.back().partition_data.push_back({partition, records});
  }
  runtime_.charge(Work::partition, attempts.size());

  requests_.keep(cluster_.connection(broker).send(
      request, settings_.request_timeout,
      [this, broker,
       sent = std::move(attempts)](const Result<wire::ProduceResponse>& response) mutable {
        read_answers(response, sent);
        deliver_answers(broker, sent);
      },
      settings_.acks == Acks::none ? Reply::none : Reply::expected));
}

void Sender::read_answers(const Result<wire::ProduceResponse>& response,
                          std::vector<Attempt>& attempts) const {
  if (response && settings_.acks == Acks::none) return;
  // A partition that the broker leaves out is in as much doubt as if it had not answered.
  const auto unanswered =
      response ? wire::ErrorCode::network_exception : to_kafka_error(response.error());
  for (Attempt& attempt : attempts) attempt.error = unanswered;
  if (!response) return;

  const auto key_of = [](const Attempt& attempt) {
    return std::tie(attempt.queue->name().topic, attempt.queue->name().partition);
  };
  for (const auto& topic : response->responses) {
    for (const auto& answer : topic.partition_responses) {
      const auto key = std::tie(topic.name, answer.index);
      const auto attempt = std::ranges::lower_bound(attempts, key, {}, key_of);
      if (attempt == attempts.end() || key_of(*attempt) != key) continue;
      attempt->error = answer.error_code;
      attempt->base_offset = answer.base_offset;
    }
  }
}

void Sender::deliver_answers(BrokerId broker, const std::vector<Attempt>& attempts) {
  const Instant now = runtime_.clock().now();
  for (const Attempt& attempt : attempts) {
    if (attempt.error != wire::ErrorCode::none) {
      runtime_.log(LogLevel::debug, "produce to {} on broker {}: {}", attempt.queue->name(), broker,
                   attempt.error);
      if (attempt.error == wire::ErrorCode::out_of_order_sequence_number) {
        runtime_.probe("producer.sequence-is-refused");
      }
      // A deposed leader that is cut off from its peers can only time out.
      const bool timed_out = attempt.error == wire::ErrorCode::request_timed_out;
      if (timed_out || wire::means_stale_metadata(attempt.error)) cluster_.refresh();
    }
    attempt.queue->answered(attempt.id, attempt.error, attempt.base_offset, now, runtime_.random());
    schedule(*attempt.queue);
  }
  drain(broker);
  const auto on_answers = handlers_.on_answers;  // a copy, since the call may destroy the sender
  on_answers();
}

}  // namespace faultline::client
