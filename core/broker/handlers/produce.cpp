#include "core/wire/messages/produce.hpp"

#include "core/broker/handlers/coordination.hpp"
#include "core/broker/handlers/handlers.hpp"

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
  if (is_internal_topic(topic)) return ErrorCode::invalid_topic_exception;
  return ErrorCode::none;
}

/// Room for a batch's header, which is all that is looked at before the log validates it.
using HeaderBytes = std::array<std::uint8_t, wire::batch_header_size>;

std::optional<wire::BatchHeader> peek_header(const Payload& records, HeaderBytes& bytes) {
  if (records.size() < bytes.size()) return std::nullopt;
  records.peek(bytes);
  const wire::BatchHeader header(bytes.data());
  return header.well_formed() ? std::optional(header) : std::nullopt;
}

/// A producer that is too old for zstd may have consumers that are too (KIP-110).
bool codec_is_too_new(const Payload& records, std::int16_t version) {
  constexpr std::int16_t first_produce_with_zstd = 7;
  if (version >= first_produce_with_zstd) return false;
  HeaderBytes bytes{};
  const auto header = peek_header(records, bytes);
  return header && header->compression() == CompressionType::zstd;
}

/// The transactional batches of a request.
struct Claims {
  std::vector<transaction::Claim> claims;
  /// For each, its place among all of the request's partitions.
  std::vector<std::size_t> places;
};

Claims claims_of(const ProduceRequest& request) {
  Claims found;
  HeaderBytes bytes{};
  std::size_t place = 0;
  for (const auto& [topic, partitions] : request.topic_data) {
    // Each claim copies the name, so a small request with a long one could take gigabytes.
    const bool may_be_written =
        check_produce(request, topic) == ErrorCode::none && wire::is_legal_topic_name(topic);
    for (const auto& [index, records] : partitions) {
      const auto header = peek_header(records, bytes);
      if (may_be_written && header && header->transactional()) {
        found.claims.push_back({{topic, index}, header->producer()});
        found.places.push_back(place);
      }
      ++place;
    }
  }
  return found;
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

/// What keeps a batch out, by its place among the request's partitions.
using Refusals = std::map<std::size_t, ErrorCode>;

void append_all(Node& node, Caller& caller, ProduceRequest& request, const Refusals& refusals) {
  const auto acks = static_cast<Acks>(request.acks);
  const auto pending = std::make_shared<PendingProduce>();
  // Waiters point into these lists, which therefore never grow past what is reserved.
  pending->response.responses.reserve(request.topic_data.size());
  std::size_t place = 0;
  for (auto& [topic, partitions] : request.topic_data) {
    const ErrorCode forbidden = check_produce(request, topic);
    auto& outcomes = pending->response.responses.emplace_back();
    outcomes.name = topic;
    outcomes.partition_responses.reserve(partitions.size());
    for (auto& [index, records] : partitions) {
      auto& outcome = outcomes.partition_responses.emplace_back();
      outcome.index = index;
      const auto refused = refusals.find(place++);
      if (forbidden != ErrorCode::none) {
        outcome.error_code = forbidden;
      } else if (refused != refusals.end()) {
        outcome.error_code = refused->second;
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

void serve_produce(Node& node, Caller& caller, ProduceRequest& request) {
  Claims found = claims_of(request);
  if (found.claims.empty()) return append_all(node, caller, request, {});

  std::optional<std::string> id = std::move(request.transactional_id);
  auto go_on = [&node, &caller, request = std::move(request),
                places = std::move(found.places)](const std::vector<ErrorCode>& verdicts) mutable {
    Refusals refusals;
    for (std::size_t index = 0; index < places.size(); ++index) {
      const ErrorCode error = verdicts[index];
      if (error == ErrorCode::none) continue;
      // Of the errors that every client retries, this one says that nothing was written.
      refusals[places[index]] = wire::retriable(error) ? ErrorCode::not_enough_replicas : error;
    }
    append_all(node, caller, request, refusals);
  };
  if (!id) {
    return go_on(
        std::vector(found.claims.size(), ErrorCode::transactional_id_authorization_failed));
  }
  // The connection's next request waits for this one, so a producer's batches keep their order.
  node.gate.admit(std::move(*id), std::move(found.claims),
                  within_request<std::vector<ErrorCode>>(caller, std::move(go_on)));
}

}  // namespace

void add_produce_handlers(ApiTable& apis) { apis.add(serve_produce); }

}  // namespace faultline::broker
