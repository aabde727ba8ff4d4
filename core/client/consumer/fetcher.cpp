#include "core/client/consumer/fetcher.hpp"

#include <algorithm>

namespace faultline::client {

using wire::ErrorCode;

void Fetcher::advance() {
  if (back_to_leaders_at_ && context_.due(*back_to_leaders_at_)) {
    back_to_leaders_at_.reset();
    for (auto& [name, partition] : partitions_.all()) partitions_.read_from(partition, {});
  }
  const auto& by_source = partitions_.by_source();
  if (std::exchange(grouping_seen_, partitions_.groupings()) != partitions_.groupings()) {
    for (const auto& [broker, partitions] : by_source) {
      if (!sources_[broker].fetch.pending()) idle_.insert(broker);
    }
  }
  for (auto broker = idle_.begin(); broker != idle_.end();) {
    const auto group = by_source.find(*broker);
    const bool idles_on = group != by_source.end() && !fetch(*broker, group->second);
    broker = idles_on ? broker + 1 : idle_.erase(broker);
  }
}

bool Fetcher::fetch(BrokerId broker, const AssignedPartitions::Partitions& partitions) {
  const auto has_records = [](const auto* partition) { return partition->fetched.has_value(); };
  if (std::ranges::any_of(partitions, has_records)) return false;
  using Request = wire::FetchRequest;
  Source& source = sources_[broker];
  const ConsumerSettings& settings = context_.settings;
  const InquiryId inquiry = partitions_.new_inquiry();
  Request request{.max_wait_ms = wire::to_wire_millis(settings.fetch_max_wait),
                  .min_bytes = settings.fetch_min_bytes,
                  .max_bytes = settings.fetch_max_bytes,
                  .isolation_level = settings.isolation_level,
                  .rack_id = settings.client_rack};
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
  if (asked == 0) return false;
  context_.runtime.charge(Work::partition, asked);
  source.fetch = context_.cluster.connection(broker).send(
      request, settings.request_timeout + settings.fetch_max_wait,
      [this, broker, &source, inquiry](Result<wire::FetchResponse> response) {
        idle_.insert(broker);
        source.turn += on_response(inquiry, response);
        context_.advance_now();
      });
  return true;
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
      const bool redirected = answer.preferred_read_replica.valid();
      if (answer.error_code == ErrorCode::none && answer.records.empty() && !redirected) continue;
      AssignedPartition* partition = partitions_.find(topic, answer.partition_index, inquiry);
      if (partition == nullptr) continue;
      if (answer.error_code != ErrorCode::none) {
        on_error(*partition, answer.error_code);
        continue;
      }
      if (redirected) redirect(*partition, answer.preferred_read_replica);
      if (!answer.records.empty()) {
        partition->fetched.emplace(answer, context_.settings);
        partitions_.readable.push_back(partition);
        ++served;
      }
    }
  }
  return served;
}

void Fetcher::on_error(AssignedPartition& partition, ErrorCode error) {
  const bool from_follower = partition.read_replica.valid();
  if (from_follower) context_.runtime.probe("consumer.goes-back-to-the-leader");
  if (error != ErrorCode::offset_out_of_range) return partitions_.set_back(partition, error);
  // Only the leader's word moves the position.
  if (from_follower) return partitions_.set_back(partition, ErrorCode::offset_not_available);
  context_.runtime.probe("consumer.offset-out-of-range");
  partitions_.reset(partition, PositionCause::out_of_range);
}

void Fetcher::redirect(AssignedPartition& partition, BrokerId replica) {
  if (!context_.is_live(replica)) {
    return partitions_.set_back(partition, ErrorCode::replica_not_available);
  }
  context_.runtime.probe("consumer.reads-from-a-follower");
  partitions_.read_from(partition, replica == partition.leader.id ? BrokerId() : replica);
  if (back_to_leaders_at_) return;
  // Long enough for a fetch, however young the metadata has to be.
  const ConsumerSettings& settings = context_.settings;
  back_to_leaders_at_ =
      context_.now() + std::max(settings.metadata_max_age, settings.request_timeout);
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
    const bool passed = partition.fetched->ends_without_record();
    partition.fetched.reset();
    if (passed) context_.listener.on_passed(partition.name, partition.position.offset);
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
