#include "core/client/consumer/fetcher.hpp"

#include <algorithm>

namespace faultline::client {

using wire::ErrorCode;

void Fetcher::advance() {
  for (const auto& [leader, partitions] : partitions_.by_leader()) {
    Source& source = sources_[leader];
    if (source.fetch.pending()) continue;
    const bool drained =
        std::none_of(partitions.begin(), partitions.end(),
                     [](const auto* partition) { return partition->fetched.has_value(); });
    if (drained) fetch(leader, source, partitions);
  }
}

void Fetcher::fetch(BrokerId leader, Source& source,
                    const AssignedPartitions::Partitions& partitions) {
  using Request = wire::FetchRequest;
  const ConsumerSettings& settings = context_.settings;
  const InquiryId inquiry = partitions_.new_inquiry();
  Request request{.max_wait_ms = wire::to_wire_millis(settings.fetch_max_wait),
                  .min_bytes = settings.fetch_min_bytes,
                  .max_bytes = settings.fetch_max_bytes};
  std::size_t asked = 0;
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    AssignedPartition& partition = *partitions[(source.turn + i) % partitions.size()];
    if (partition.revoked || partition.need != AssignedPartition::Need::nothing) continue;
    if (!context_.due(partition.not_before)) continue;
    partition.inquiry = inquiry;
    auto& entries =
        entry_for(request.topics, &Request::Topic::topic, partition.name.topic).partitions;
    if (asked++ == 0) entries.reserve(partitions.size());
    entries.push_back({.partition = partition.name.partition,
                       .current_leader_epoch = partition.leader.epoch,
                       .fetch_offset = partition.position.offset,
                       .partition_max_bytes = settings.max_partition_fetch_bytes});
  }
  if (asked == 0) return;
  context_.runtime.charge(Work::partition, asked);
  source.fetch = context_.cluster.connection(leader).send(
      request, settings.request_timeout + settings.fetch_max_wait,
      [this, &source, inquiry](Result<wire::FetchResponse> response) {
        source.turn += on_response(inquiry, response);
        context_.advance_now();
      });
}

std::size_t Fetcher::on_response(InquiryId inquiry, Result<wire::FetchResponse>& response) {
  const ErrorCode error = response ? response->error_code : to_kafka_error(response.error());
  if (error != ErrorCode::none) {
    partitions_.set_back(inquiry, error);
    return 0;
  }
  std::size_t served = 0;
  for (auto& [topic, answers] : response->responses) {
    for (auto& answer : answers) {
      if (answer.error_code == ErrorCode::none && answer.records.empty()) continue;
      AssignedPartition* partition = partitions_.find(topic, answer.partition_index, inquiry);
      if (partition == nullptr) continue;
      if (answer.error_code == ErrorCode::offset_out_of_range) {
        context_.runtime.probe("consumer.offset-out-of-range");
        partitions_.reset(*partition, PositionCause::out_of_range);
      } else if (answer.error_code != ErrorCode::none) {
        partitions_.set_back(*partition, answer.error_code);
      } else {
        partition->fetched.emplace(std::move(answer.records), context_.settings.check_crcs);
        partitions_.readable.push_back(partition);
        ++served;
      }
    }
  }
  return served;
}

ConsumerRecords Fetcher::collect() {
  const auto limit = static_cast<std::size_t>(context_.settings.max_poll_records);
  buffer_.clear();
  for (auto& readable = partitions_.readable; !readable.empty(); readable.pop_front()) {
    AssignedPartition& partition = *readable.front();
    if (!partition.fetched) continue;
    const auto rest = partition.fetched->read(partition.position, buffer_, limit, context_.runtime);
    buffer_.end_partition(partition.name);
    if (rest == FetchedRecords::Rest::more) break;
    partition.fetched.reset();
    if (rest == FetchedRecords::Rest::corrupt) {
      partitions_.set_back(partition, ErrorCode::corrupt_message);
      context_.report({.kind = ConsumerError::Kind::corrupt_record,
                       .code = ErrorCode::corrupt_message,
                       .partition = partition.name,
                       .message = fmt::format("{} has a corrupt batch at offset {}", partition.name,
                                              partition.position.offset)});
    }
  }
  return buffer_.finish();
}

}  // namespace faultline::client
