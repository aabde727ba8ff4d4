#include "core/client/admin/admin_call.hpp"
#include "core/wire/messages/delete_groups.hpp"
#include "core/wire/messages/find_coordinator.hpp"
#include "core/wire/messages/list_groups.hpp"
#include "core/wire/messages/offset_commit.hpp"
#include "core/wire/messages/offset_fetch.hpp"

namespace faultline::client {
namespace {

/// One request to a group's coordinator.
template <class T, class Request>
class CoordinatorCall final : public AdminCallFor<T> {
 public:
  using Extract = Result<T, wire::ErrorCode> (*)(typename Request::Response&,
                                                 const wire::FindCoordinatorResponse&);

  CoordinatorCall(Admin& admin, Callback<AdminResult<T>> done, std::string group, Request request,
                  Extract extract)
      : AdminCallFor<T>(admin, std::move(done)),
        group_(std::move(group)),
        request_(std::move(request)),
        extract_(extract) {}

 private:
  void attempt() override {
    this->ask(this->any_broker(), wire::FindCoordinatorRequest{.key = group_},
              [this](const wire::FindCoordinatorResponse& found) { ask_coordinator(found); });
  }

  void ask_coordinator(const wire::FindCoordinatorResponse& found) {
    if (found.error_code != wire::ErrorCode::none) {
      return this->stumble(found.error_code, found.error_message);
    }
    this->ask(found.node_id, request_, [this, found](typename Request::Response& response) {
      auto outcome = extract_(response, found);
      outcome ? this->finish(std::move(*outcome)) : this->stumble(outcome.error());
    });
  }

  std::string group_;
  Request request_;
  Extract extract_;
};

class ListGroupsCall final : public AdminCallFor<Admin::GroupStates> {
 public:
  using AdminCallFor::AdminCallFor;

 private:
  void attempt() override {
    const wire::MetadataRequest request{.topics = std::vector<wire::MetadataRequest::Topic>()};
    ask(any_broker(), request, [this](const wire::MetadataResponse& cluster) {
      if (cluster.brokers.empty()) return retry(wire::ErrorCode::broker_not_available);
      unanswered_ = cluster.brokers.size();
      for (const auto& broker : cluster.brokers) {
        ask(broker.node_id, wire::ListGroupsRequest{},
            [this](const wire::ListGroupsResponse& response) { collect(response); });
        if (retrying()) return;
      }
    });
  }

  void collect(const wire::ListGroupsResponse& response) {
    if (response.error_code != wire::ErrorCode::none) return stumble(response.error_code);
    for (const auto& group : response.groups) found_[group.group_id] = group.group_state;
    if (--unanswered_ == 0) finish(std::move(found_));
  }

  std::size_t unanswered_ = 0;
  Admin::GroupStates found_;
};

template <class Response>
wire::ErrorCode first_partition_error(const Response& response) {
  for (const auto& topic : response.topics) {
    for (const auto& answer : topic.partitions) {
      if (answer.error_code != wire::ErrorCode::none) return answer.error_code;
    }
  }
  return wire::ErrorCode::none;
}

Result<Admin::Done, wire::ErrorCode> done_unless(wire::ErrorCode error) {
  if (error != wire::ErrorCode::none) return error;
  return Admin::Done{};
}

Result<Admin::CommittedOffsets, wire::ErrorCode> read_offsets(
    wire::OffsetFetchResponse& response, const wire::FindCoordinatorResponse& /*coordinator*/) {
  if (response.error_code != wire::ErrorCode::none) return response.error_code;
  if (const auto error = first_partition_error(response); error != wire::ErrorCode::none)
    return error;
  Admin::CommittedOffsets offsets;
  for (const auto& topic : response.topics) {
    for (const auto& answer : topic.partitions) {
      if (!answer.committed_offset.valid()) continue;
      offsets[{topic.name, answer.partition_index}] = answer.committed_offset;
    }
  }
  return offsets;
}

Result<GroupDescription, wire::ErrorCode> read_description(
    wire::DescribeGroupsResponse& response, const wire::FindCoordinatorResponse& coordinator) {
  if (response.groups.empty()) return wire::ErrorCode::unknown_server_error;
  auto& group = response.groups.front();
  if (group.error_code != wire::ErrorCode::none) return group.error_code;
  return GroupDescription{coordinator.node_id,
                          {coordinator.host, static_cast<std::uint16_t>(coordinator.port)},
                          std::move(group)};
}

}  // namespace

Handle Admin::list_groups(Callback<AdminResult<GroupStates>> done) {
  return start<ListGroupsCall>(std::move(done));
}

Handle Admin::describe_group(const std::string& group,
                             Callback<AdminResult<GroupDescription>> done) {
  using Request = wire::DescribeGroupsRequest;
  return start<CoordinatorCall<GroupDescription, Request>>(
      std::move(done), group, Request{.groups = {group}}, read_description);
}

Handle Admin::delete_group(const std::string& group, Callback<AdminResult<Done>> done) {
  using Request = wire::DeleteGroupsRequest;
  return start<CoordinatorCall<Done, Request>>(
      std::move(done), group, Request{.groups_names = {group}},
      [](Request::Response& response, const wire::FindCoordinatorResponse&) {
        return done_unless(response.results.empty() ? wire::ErrorCode::unknown_server_error
                                                    : response.results.front().error_code);
      });
}

Handle Admin::committed_offsets(const std::string& group,
                                Callback<AdminResult<CommittedOffsets>> done) {
  using Request = wire::OffsetFetchRequest;
  return start<CoordinatorCall<CommittedOffsets, Request>>(
      std::move(done), group, Request{.group_id = group}, read_offsets);
}

Handle Admin::commit_offsets(const std::string& group, const CommittedOffsets& offsets,
                             Callback<AdminResult<Done>> done) {
  using Request = wire::OffsetCommitRequest;
  Request request{.group_id = group};
  for (const auto& [partition, offset] : offsets) {
    if (request.topics.empty() || request.topics.back().name != partition.topic) {
      request.topics.push_back({partition.topic});
    }
    request.topics.back().partitions.push_back({partition.partition, offset});
  }
  return start<CoordinatorCall<Done, Request>>(
      std::move(done), group, std::move(request),
      [](Request::Response& response, const wire::FindCoordinatorResponse&) {
        return done_unless(first_partition_error(response));
      });
}

}  // namespace faultline::client
