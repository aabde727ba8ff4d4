/// The requests of a TransactionManager.

#include <algorithm>

#include "core/client/entry_for.hpp"
#include "core/client/producer/transaction_manager.hpp"
#include "core/wire/messages/add_offsets_to_txn.hpp"
#include "core/wire/messages/add_partitions_to_txn.hpp"
#include "core/wire/messages/end_txn.hpp"
#include "core/wire/messages/init_producer_id.hpp"
#include "core/wire/messages/txn_offset_commit.hpp"

namespace faultline::client {

using wire::ErrorCode;

namespace {

/// The last transaction's markers are usually written within this time.
constexpr Duration pause_for_markers = 20ms;

/// The error that matters most: one that is final, or else one that is worth a retry.
ErrorCode worst_error(const std::vector<wire::OffsetCommitResponse::Topic>& topics) {
  // A coordinator that answers for no partition has not done what was asked.
  ErrorCode worst = topics.empty() ? ErrorCode::unknown_server_error : ErrorCode::none;
  for (const auto& topic : topics) {
    for (const auto& [index, error] : topic.partitions) {
      if (error == ErrorCode::none) continue;
      if (error != ErrorCode::operation_not_attempted && !wire::retriable(error)) return error;
      if (!wire::retriable(worst)) worst = error;
    }
  }
  return worst;
}

ErrorCode error_in(const auto& response) { return response.error_code; }
ErrorCode error_in(const wire::AddPartitionsToTxnResponse& response) {
  return worst_error(response.results);
}
ErrorCode error_in(const wire::TxnOffsetCommitResponse& response) {
  return worst_error(response.topics);
}

}  // namespace

template <class Request, class OnAnswer>
void TransactionManager::ask(CoordinatorLink& to, const Request& request, OnAnswer on_answer) {
  if (!to.ready()) return;
  request_ = to.connection().send(
      request, settings_.request_timeout,
      [this, &to, on_answer](const Result<typename Request::Response>& response) {
        wake();
        const ErrorCode error =
            to.note(response ? error_in(*response) : to_kafka_error(response.error()));
        // A late bump does no harm: the coordinator takes it for a retry, or refuses it.
        if (!response && !needs_epoch_) last_of_epoch_ = true;
        if (wire::retriable(error)) return retry_later(error);
        failures_ = 0;
        if (!response || error == ErrorCode::invalid_producer_epoch) return give_up(error);
        on_answer(error, *response);
      });
  if (runtime_.perturbed("producer.connection-to-coordinator-drops")) to.connection().disconnect();
}

void TransactionManager::retry_later(ErrorCode error) {
  const bool first = failures_++ == 0;
  pause_.start(first && error == ErrorCode::concurrent_transactions
                   ? pause_for_markers
                   : retry_pause(settings_, failures_ - 1, runtime_.random()));
}

void TransactionManager::ask_for_epoch() {
  ask(coordinator_,
      wire::InitProducerIdRequest{settings_.transactional_id,
                                  wire::to_wire_millis(settings_.transaction_timeout), id_, epoch_},
      [this](ErrorCode error, const wire::InitProducerIdResponse& response) {
        if (error != ErrorCode::none) return give_up(error);
        if (!response.producer_id.valid() || !response.producer_epoch.valid()) {
          return give_up(ErrorCode::unknown_server_error);
        }
        if (id_.valid()) runtime_.probe("producer.transactional-epoch-is-bumped");
        id_ = response.producer_id;
        epoch_ = response.producer_epoch;
        needs_epoch_ = false;
        if (phase_ == Phase::uninitialized) phase_ = Phase::between;
        runtime_.log(LogLevel::info, "producer id is {}, in epoch {}", id_, epoch_);
      });
}

void TransactionManager::add_partitions() {
  std::vector<TopicPartition> names;
  for (const PartitionQueue* queue : to_enlist_) names.push_back(queue->name());
  std::ranges::sort(names);
  announced_ = true;
  ask(coordinator_,
      wire::AddPartitionsToTxnRequest{settings_.transactional_id, id_, epoch_,
                                      wire::by_topic(names)},
      [this, asked = std::ssize(names)](ErrorCode error, const auto& /*response*/) {
        if (error != ErrorCode::none) return fail(error);
        for (PartitionQueue* queue : std::span(to_enlist_).first(asked)) {
          queue->enlist(id_, epoch_);
          sender_.schedule(*queue);
          enlisted_.push_back(queue);
        }
        to_enlist_.erase(to_enlist_.begin(), to_enlist_.begin() + asked);
      });
}

void TransactionManager::add_group() {
  announced_ = true;
  ask(coordinator_,
      wire::AddOffsetsToTxnRequest{settings_.transactional_id, id_, epoch_,
                                   offsets_->group.group_id},
      [this](ErrorCode error, const auto& /*response*/) {
        if (error != ErrorCode::none) return fail(error);
        offsets_->group_added = true;
      });
}

void TransactionManager::commit_offsets() {
  using Request = wire::TxnOffsetCommitRequest;
  const auto& [group_id, member] = offsets_->group;
  if (!group_coordinator_ || group_coordinator_->key() != group_id) {
    group_coordinator_.emplace(runtime_, settings_, cluster_,
                               wire::FindCoordinatorRequest{group_id}, [this] { wake(); });
  }
  Request request{settings_.transactional_id, group_id,          id_, epoch_, member.generation,
                  member.member_id,           member.instance_id};
  for (const auto& [name, position] : offsets_->positions) {
    entry_for(request.topics, &Request::Topic::name, name.topic)
        .partitions.push_back({name.partition, position.offset, position.epoch, ""});
  }
  ask(*group_coordinator_, request, [this](ErrorCode error, const auto& /*response*/) {
    if (error != ErrorCode::none) return fail(error);
    offsets_.reset();
  });
}

void TransactionManager::end_transaction() {
  const bool commit = call_ == Call::commit;
  ask(coordinator_, wire::EndTxnRequest{settings_.transactional_id, id_, epoch_, commit},
      [this, commit](ErrorCode error, const auto& /*response*/) {
        // None of the requests that could have started it has arrived, so far.
        const bool never_began = !commit && error == ErrorCode::invalid_txn_state;
        if (error != ErrorCode::none && !never_began) return give_up(error);
        leave_transaction();
      });
}

}  // namespace faultline::client
