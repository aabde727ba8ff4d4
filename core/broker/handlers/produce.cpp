#include "core/wire/messages/produce.hpp"

#include "core/broker/handlers/handlers.hpp"
#include "core/wire/messages/init_producer_id.hpp"

namespace faultline::broker {
namespace {

using replication::Acks;
using wire::ProduceRequest;
using wire::ProduceResponse;

/// A response, some of whose partitions may still wait for their replicas.
struct PendingProduce {
  ProduceResponse response;
  std::size_t waiting = 0;
  bool any_refused = false;
};

/// Why a client may not write this to this topic at all.
ErrorCode check_produce(const ProduceRequest& request, const std::string& topic) {
  if (request.acks < -1 || request.acks > 1) return ErrorCode::invalid_required_acks;
  if (topic == offsets_topic) return ErrorCode::invalid_topic_exception;
  return ErrorCode::none;
}

/// A producer that is too old for zstd may have consumers that are too (KIP-110).
bool codec_is_too_new(const Payload& records, std::int16_t version) {
  constexpr std::int16_t first_produce_with_zstd = 7;
  if (version >= first_produce_with_zstd || records.size() < wire::batch_header_size) return false;
  std::array<std::uint8_t, wire::batch_header_size> bytes{};
  records.peek(bytes);
  const wire::BatchHeader header(bytes.data());
  return header.well_formed() && header.compression() == CompressionType::zstd;
}

/// Appends to one partition, and fills in `outcome` now or once the records may be acknowledged.
void produce_to(Runtime& runtime, replication::Replica& leader, Payload records, Acks acks,
                Caller& caller, const std::shared_ptr<PendingProduce>& pending,
                ProduceResponse::Partition& outcome) {
  if (runtime.perturbed("broker.produce-is-refused")) {
    outcome.error_code = ErrorCode::not_leader_or_follower;
    return;
  }
  outcome.log_start_offset = leader.log().start_offset();
  const auto appended = leader.append(std::move(records), acks);
  if (!appended) {
    outcome.error_code = appended.error();
    return;
  }
  outcome.base_offset = appended->first;
  outcome.log_append_time_ms = appended->log_append_time;
  if (acks == Acks::none || (acks == Acks::leader && !leader.log().awaits_flush())) return;

  outcome.error_code = ErrorCode::request_timed_out;  // unless the wait ends first
  if (acks == Acks::all && runtime.perturbed("broker.produce-times-out-after-append")) return;
  ++pending->waiting;
  caller.scope().keep(
      leader.await(appended->end, acks, [&caller, pending, &outcome](ErrorCode error) {
        outcome.error_code = error;
        if (--pending->waiting == 0) caller.reply<ProduceRequest>(pending->response);
      }));
}

void serve_produce(Node& node, Caller& caller, ProduceRequest& request) {
  const auto acks = static_cast<Acks>(request.acks);
  const auto pending = std::make_shared<PendingProduce>();
  // Waiters point into these lists, which therefore never grow past what is reserved.
  pending->response.responses.reserve(request.topic_data.size());
  for (auto& [topic, partitions] : request.topic_data) {
    const ErrorCode forbidden = check_produce(request, topic);
    auto& outcomes = pending->response.responses.emplace_back();
    outcomes.name = topic;
    outcomes.partition_responses.reserve(partitions.size());
    for (auto& [index, records] : partitions) {
      auto& outcome = outcomes.partition_responses.emplace_back();
      outcome.index = index;
      if (forbidden != ErrorCode::none) {
        outcome.error_code = forbidden;
      } else if (codec_is_too_new(records, caller.version())) {
        outcome.error_code = ErrorCode::unsupported_compression_type;
      } else if (const auto leader = node.replicas.leader_of({topic, index})) {
        produce_to(node.runtime, **leader, std::move(records), acks, caller, pending, outcome);
      } else {
        node.runtime.probe("broker.produce-finds-no-leader");
        outcome.error_code = leader.error();
      }
      pending->any_refused |= !outcome.base_offset.valid();
    }
    node.runtime.charge(Work::partition, partitions.size());
  }

  if (acks == Acks::none) {
    if (!pending->any_refused) return caller.reply_nothing();
    // Closing the connection is the only way to make such a producer refresh its metadata.
    node.runtime.probe("broker.acks-zero-write-refused");
    return caller.hang_up("a write with acks=0 was refused");
  }
  if (pending->waiting == 0) return caller.reply<ProduceRequest>(pending->response);
  caller.set_timeout(request.timeout_ms, [&node, &caller, pending] {
    node.runtime.probe("broker.produce-timed-out");
    caller.reply<ProduceRequest>(pending->response);
  });
}

void serve_init_producer_id(Node& node, Caller& caller, wire::InitProducerIdRequest& request) {
  using Request = wire::InitProducerIdRequest;
  if (request.transactional_id == "" ||
      request.producer_id.valid() != request.producer_epoch.valid()) {
    return caller.reply<Request>({.error_code = ErrorCode::invalid_request});
  }
  if (request.transactional_id) {
    return caller.reply<Request>({.error_code = no_transactions});
  }
  const auto answer = [&caller](ProducerId id = {}) {
    if (id.valid())
      return caller.reply<Request>({.producer_id = id, .producer_epoch = ProducerEpoch(0)});
    caller.reply<Request>({.error_code = ErrorCode::coordinator_load_in_progress});
  };
  caller.scope().keep(node.membership.producer_ids().allocate(answer));
  caller.set_timeout(node.settings.zookeeper_session_timeout, answer);
}

}  // namespace

void add_produce_handlers(ApiTable& apis) {
  apis.add(serve_produce);
  apis.add(serve_init_producer_id);
}

}  // namespace faultline::broker
