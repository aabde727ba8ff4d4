#include "core/client/admin/admin_call.hpp"
#include "core/wire/messages/alter_partition_reassignments.hpp"

namespace faultline::client {
namespace {

/// The list to add a partition of `topic` to.
template <class Topic>
auto& partitions_under(std::vector<Topic>& topics, const std::string& topic) {
  if (topics.empty() || topics.back().name != topic) topics.push_back({topic});
  return topics.back().partitions;
}

PartitionOutcome outcome_of(const auto& answer) {
  return {answer.error_code, answer.error_message.value_or("")};
}

auto outcome_of(const wire::ListPartitionReassignmentsResponse::Partition& answer) {
  return answer;
}

/// One request to the controller, which it may be sent twice, with an answer for each partition.
template <class T, class Request>
class ControllerCall final : public AdminCallFor<T> {
 public:
  ControllerCall(Admin& admin, Callback<AdminResult<T>> done, Request request)
      : AdminCallFor<T>(admin, std::move(done)), request_(std::move(request)) {}

 private:
  void attempt() override {
    request_.timeout_ms = this->server_timeout();
    this->ask(this->metadata().controller(), request_,
              [this](typename Request::Response& response) {
                if (response.error_code != wire::ErrorCode::none)
                  return this->stumble(response.error_code);
                T outcomes;
                for (const auto& [topic, answers] : response.topics) {
                  for (const auto& answer : answers)
                    outcomes[{topic, answer.partition_index}] = outcome_of(answer);
                }
                this->finish(std::move(outcomes));
              });
  }

  Request request_;
};

class DeleteRecordsCall final : public AdminCallFor<Admin::Deletions> {
 public:
  DeleteRecordsCall(Admin& admin, Done done, std::map<TopicPartition, Offset> before)
      : AdminCallFor(admin, std::move(done)), left_(std::move(before)) {}

 private:
  void attempt() override {
    std::vector<TopicPartition> partitions;
    for (const auto& [partition, offset] : left_) partitions.push_back(partition);
    find_leaders(partitions, [this](const Metadata& leaders) { ask_leaders(leaders); });
  }

  void ask_leaders(const Metadata& leaders) {
    std::map<BrokerId, wire::DeleteRecordsRequest> requests;
    for (const auto& [partition, offset] : std::map(left_)) {
      const auto& [topic, index] = partition;
      const TopicView& view = *leaders.topic(topic);
      const BrokerId leader = leaders.leader(partition).id;
      if (view.error != wire::ErrorCode::none) {
        settle(topic, {.partition_index = index, .error_code = view.error});
      } else if (!view.has(index)) {
        settle(topic, {index, Offset(), wire::ErrorCode::unknown_topic_or_partition});
      } else if (metadata().endpoint(leader) != nullptr) {
        partitions_under(requests[leader].topics, topic).push_back({index, offset});
      }
    }
    unanswered_ = requests.size();
    if (requests.empty()) return conclude();
    for (auto& [leader, request] : requests) {
      request.timeout_ms = server_timeout();
      ask(leader, request,
          [this](const wire::DeleteRecordsResponse& response) { collect(response); });
    }
  }

  void collect(const wire::DeleteRecordsResponse& response) {
    for (const auto& [topic, answers] : response.topics) {
      for (const auto& answer : answers) settle(topic, answer);
    }
    if (--unanswered_ == 0) conclude();
  }

  void settle(const std::string& topic, const wire::DeleteRecordsResponse::Partition& answer) {
    const wire::ErrorCode error = answer.error_code;
    if (wire::retriable(error) && error != wire::ErrorCode::unknown_topic_or_partition) {
      obstacle_ = error;
    } else if (left_.erase({topic, answer.partition_index}) > 0) {
      settled_[{topic, answer.partition_index}] = answer;
    }
  }

  void conclude() { left_.empty() ? finish(std::move(settled_)) : retry(obstacle_); }

  std::map<TopicPartition, Offset> left_;
  std::size_t unanswered_ = 0;
  wire::ErrorCode obstacle_ = wire::ErrorCode::leader_not_available;
  Admin::Deletions settled_;
};

}  // namespace

Handle Admin::reassign(const Targets& targets, Callback<AdminResult<PartitionOutcomes>> done) {
  wire::AlterPartitionReassignmentsRequest request;
  for (const auto& [name, replicas] : targets) {
    partitions_under(request.topics, name.topic).push_back({name.partition, replicas});
  }
  return start<ControllerCall<PartitionOutcomes, decltype(request)>>(std::move(done),
                                                                     std::move(request));
}

Handle Admin::list_reassignments(Callback<AdminResult<Reassignments>> done) {
  using Request = wire::ListPartitionReassignmentsRequest;
  return start<ControllerCall<Reassignments, Request>>(std::move(done), Request());
}

Handle Admin::elect_leaders(wire::ElectionType type,
                            const std::optional<std::vector<TopicPartition>>& partitions,
                            Callback<AdminResult<PartitionOutcomes>> done) {
  wire::ElectLeadersRequest request{.election_type = type};
  if (partitions) {
    auto& topics = request.topics.emplace();
    for (const auto& [topic, index] : *partitions) partitions_under(topics, topic).push_back(index);
  }
  return start<ControllerCall<PartitionOutcomes, decltype(request)>>(std::move(done),
                                                                     std::move(request));
}

Handle Admin::delete_records(const std::map<TopicPartition, Offset>& before,
                             Callback<AdminResult<Deletions>> done) {
  return start<DeleteRecordsCall>(std::move(done), before);
}

}  // namespace faultline::client
