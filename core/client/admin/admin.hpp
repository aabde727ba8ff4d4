#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/client/cluster_view.hpp"
#include "core/wire/messages/create_partitions.hpp"
#include "core/wire/messages/create_topics.hpp"
#include "core/wire/messages/delete_records.hpp"
#include "core/wire/messages/describe_groups.hpp"
#include "core/wire/messages/elect_leaders.hpp"
#include "core/wire/messages/incremental_alter_configs.hpp"
#include "core/wire/messages/list_offsets.hpp"
#include "core/wire/messages/list_partition_reassignments.hpp"

namespace faultline::client {

class AdminCall;

struct AdminError {
  wire::ErrorCode code;
  std::string message;
};

template <class T>
using AdminResult = Result<T, AdminError>;

/// What became of one topic of a call.
struct TopicOutcome {
  std::string name;
  wire::ErrorCode error = wire::ErrorCode::none;
  std::string message;
};

/// What became of one partition of a call.
struct PartitionOutcome {
  wire::ErrorCode error = wire::ErrorCode::none;
  std::string message;
};

struct ClusterDescription {
  std::optional<std::string> cluster_id;
  BrokerId controller;
  std::vector<wire::MetadataResponse::Broker> brokers;
};

struct GroupDescription {
  BrokerId coordinator;
  Endpoint address;
  /// One that does not exist is in the state "Dead".
  wire::DescribeGroupsResponse::Group group;
};

/// Manages and inspects a cluster. A call finds the broker that it needs, and retries whatever may
/// succeed later for up to `api_timeout`. Then it fails with REQUEST_TIMED_OUT, and its message
/// names the last obstacle. Any callback may destroy the admin client.
class Admin {
 public:
  using NewTopic = wire::CreateTopicsRequest::Topic;
  using NewPartitions = wire::CreatePartitionsRequest::Topic;
  /// The replicas to move each partition to, or none to cancel its reassignment.
  using Targets = std::map<TopicPartition, std::optional<wire::BrokerIds>>;
  using Reassignments =
      std::map<TopicPartition, wire::ListPartitionReassignmentsResponse::Partition>;
  using PartitionOutcomes = std::map<TopicPartition, PartitionOutcome>;
  using Deletions = std::map<TopicPartition, wire::DeleteRecordsResponse::Partition>;
  using TopicOutcomes = std::vector<TopicOutcome>;
  using TopicDescriptions = std::vector<wire::MetadataResponse::Topic>;
  using ListedOffsets = std::map<TopicPartition, wire::ListOffsetsResponse::Partition>;
  using Configs = std::vector<wire::DescribeConfigsResponse::Config>;
  using CommittedOffsets = std::map<TopicPartition, Offset>;
  /// By group id.
  using GroupStates = std::map<std::string, std::string>;
  struct Done {};

  Admin(Runtime& runtime, ClientSettings settings, Duration api_timeout = 1min);
  ~Admin();

  /// A retry can meet its own first attempt, and then a topic's outcome is TOPIC_ALREADY_EXISTS, or
  /// for a deletion UNKNOWN_TOPIC_OR_PARTITION.
  Handle create_topics(std::vector<NewTopic> topics, Callback<AdminResult<TopicOutcomes>> done);
  Handle delete_topics(std::vector<std::string> topics, Callback<AdminResult<TopicOutcomes>> done);
  /// A retry that meets its own first attempt gets INVALID_PARTITIONS.
  Handle create_partitions(std::vector<NewPartitions> topics,
                           Callback<AdminResult<TopicOutcomes>> done);

  /// Starts, replaces or cancels reassignments, and does not wait for their end. A retry of a
  /// cancellation that meets its own first attempt can get NO_REASSIGNMENT_IN_PROGRESS.
  Handle reassign(const Targets& targets, Callback<AdminResult<PartitionOutcomes>> done);
  /// All that are under way.
  Handle list_reassignments(Callback<AdminResult<Reassignments>> done);
  /// No list asks for all partitions, and then those with ELECTION_NOT_NEEDED are left out.
  Handle elect_leaders(wire::ElectionType type,
                       const std::optional<std::vector<TopicPartition>>& partitions,
                       Callback<AdminResult<PartitionOutcomes>> done);
  /// Deletes the records below each offset, or with wire::all_committed_records below the high
  /// watermark. Each partition has its own error.
  Handle delete_records(const std::map<TopicPartition, Offset>& before,
                        Callback<AdminResult<Deletions>> done);

  Handle describe_cluster(Callback<AdminResult<ClusterDescription>> done);
  /// As one broker sees them, each with its own error. No list asks for all.
  Handle describe_topics(const std::optional<std::vector<std::string>>& topics,
                         Callback<AdminResult<TopicDescriptions>> done);
  /// For a broker, `name` is its id, or empty for the defaults of all brokers. Its settings can
  /// be altered while it is down.
  Handle describe_configs(wire::ResourceType type, const std::string& name,
                          Callback<AdminResult<Configs>> done);
  Handle alter_configs(wire::ResourceType type, const std::string& name,
                       const std::vector<wire::ConfigEdit>& edits,
                       Callback<AdminResult<Done>> done);

  /// Asks the leaders. `timestamp` is a time, wire::earliest_timestamp or one of its kin.
  Handle list_offsets(const std::vector<TopicPartition>& partitions, WallTime timestamp,
                      Callback<AdminResult<ListedOffsets>> done);

  /// Asks every live broker.
  Handle list_groups(Callback<AdminResult<GroupStates>> done);
  Handle describe_group(const std::string& group, Callback<AdminResult<GroupDescription>> done);
  /// These two are refused while the group has members.
  Handle delete_group(const std::string& group, Callback<AdminResult<Done>> done);
  Handle commit_offsets(const std::string& group, const CommittedOffsets& offsets,
                        Callback<AdminResult<Done>> done);
  /// A partition without a commit is left out.
  Handle committed_offsets(const std::string& group, Callback<AdminResult<CommittedOffsets>> done);

 private:
  friend class AdminCall;

  template <class Call, class Then, class... Arguments>
  Handle start(Then done, Arguments&&... arguments);
  void begin_calls();

  Runtime& runtime_;
  ClientSettings settings_;
  Duration api_timeout_;
  ClusterView cluster_;
  std::list<std::unique_ptr<AdminCall>> calls_;
};

}  // namespace faultline::client
