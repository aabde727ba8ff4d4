#include "core/client/consumer/committer.hpp"

#include <algorithm>

namespace faultline::client {

using wire::ErrorCode;

Committer::Committer(ConsumerContext& context, AssignedPartitions& partitions,
                     CoordinatorLink& coordinator, Membership& membership)
    : context_(context),
      partitions_(partitions),
      coordinator_(coordinator),
      membership_(membership),
      next_periodic_(context.now() + context.settings.auto_commit_interval) {}

bool Committer::automatic() const {
  return context_.settings.enable_auto_commit && !context_.settings.group_id.empty() &&
         (!as_member_ || membership_.stable());
}

Committer::Commit& Committer::enqueue(std::vector<PartitionPosition> offsets) {
  context_.wake();
  queue_.push_back({.offsets = std::move(offsets),
                    .sender = membership_.identity(),
                    .deadline = context_.now() + context_.settings.default_api_timeout,
                    .not_before = context_.now() +
                                  context_.runtime.perturbing_delay("consumer.commit-is-delayed")});
  return queue_.back();
}

void Committer::commit(std::vector<PartitionPosition> offsets, Callback<ErrorCode> done) {
  enqueue(std::move(offsets)).done = std::move(done);
}

void Committer::auto_commit_before_release() {
  if (automatic()) enqueue(partitions_.positions());
}

void Committer::advance(bool polling) {
  if (polling && automatic() && queue_.empty() && context_.due(next_periodic_)) {
    next_periodic_ =
        context_.now() + std::max<Duration>(context_.settings.auto_commit_interval, 1ms);
    enqueue(partitions_.positions()).periodic = true;
  }
  while (!queue_.empty()) {
    const Commit& commit = queue_.front();
    if (const auto outcome = local_outcome(commit)) {
      finish(*outcome);
      continue;
    }
    if (!request_.pending() && coordinator_.ready() && context_.due(commit.not_before))
      send(commit);
    return;
  }
}

std::optional<ErrorCode> Committer::local_outcome(const Commit& commit) {
  if (commit.offsets.empty()) return ErrorCode::none;
  if (context_.settings.group_id.empty()) return ErrorCode::invalid_group_id;
  if (context_.due(commit.deadline)) return ErrorCode::request_timed_out;
  if (request_.pending() || !as_member_) return std::nullopt;
  if (membership_.rebalancing()) return ErrorCode::rebalance_in_progress;
  if (!membership_.stable()) return ErrorCode::unknown_member_id;
  if (commit.sender != membership_.identity()) return ErrorCode::illegal_generation;
  return std::nullopt;
}

void Committer::send(const Commit& commit) {
  using Request = wire::OffsetCommitRequest;
  Request request{.group_id = context_.settings.group_id,
                  .generation_id = commit.sender.generation,
                  .member_id = commit.sender.member_id,
                  .group_instance_id = commit.sender.instance_id};
  for (const auto& [partition, position] : commit.offsets) {
    entry_for(request.topics, &Request::Topic::name, partition.topic)
        .partitions.push_back({partition.partition, position.offset, position.epoch, ""});
  }
  context_.listener.on_commit_sent(commit.offsets);
  request_ = coordinator_.connection().send(
      request, context_.settings.request_timeout,
      [this](const Result<Request::Response>& response) { on_response(response); });
  if (context_.runtime.perturbed("consumer.connection-drops-after-commit")) {
    coordinator_.connection().disconnect();
  }
}

void Committer::on_response(const Result<wire::OffsetCommitResponse>& response) {
  context_.wake();
  Commit& commit = queue_.front();
  const ErrorCode error =
      coordinator_.note(response ? read_response(*response) : to_kafka_error(response.error()));
  membership_.on_error(commit.sender, error);
  if (!wire::retriable(error)) return finish(error);
  commit.not_before = context_.retry_time(++commit.failures);
  if (!commit.periodic) return context_.runtime.probe("consumer.commit-is-retried");
  next_periodic_ = commit.not_before;
  finish(error);
}

/// Tells the listener what was stored, and returns the first error.
ErrorCode Committer::read_response(const wire::OffsetCommitResponse& response) {
  std::map<TopicPartition, ErrorCode> errors;
  for (const auto& [topic, answers] : response.topics) {
    for (const auto& [index, error] : answers) errors[{topic, index}] = error;
  }
  ErrorCode first = ErrorCode::none;
  for (const PartitionPosition& offset : queue_.front().offsets) {
    const ErrorCode error =
        errors.try_emplace(offset.partition, ErrorCode::unknown_server_error).first->second;
    if (error == ErrorCode::none) context_.listener.on_committed(offset);
    if (first == ErrorCode::none) first = error;
  }
  return first;
}

void Committer::finish(ErrorCode error) {
  Callback<ErrorCode> done = std::move(queue_.front().done);
  queue_.pop_front();
  ++ended_;
  request_.cancel();
  context_.wake();
  if (error != ErrorCode::none) {
    context_.runtime.log(LogLevel::warning, "a commit for group {} failed: {}",
                         context_.settings.group_id, error);
  }
  if (!done.pending()) return;
  // In a handler of its own, where the application is free to destroy the consumer.
  answers_.keep(
      context_.runtime.clock().soon([done = std::move(done), error]() mutable { done(error); }));
}

}  // namespace faultline::client
