#include "core/client/admin/admin.hpp"

#include <charconv>
#include <set>

#include "core/client/admin/admin_call.hpp"
#include "core/wire/messages/delete_topics.hpp"

namespace faultline::client {
namespace {

wire::MetadataRequest describing(const std::optional<std::vector<std::string>>& topics) {
  wire::MetadataRequest request{.allow_auto_topic_creation = false};
  if (!topics) return request;
  request.topics.emplace();
  for (const std::string& topic : *topics) request.topics->push_back({.name = topic});
  return request;
}

/// A change to some topics, which only the controller can make.
class TopicChangeCall : public AdminCallFor<Admin::TopicOutcomes> {
 public:
  using AdminCallFor::AdminCallFor;

 protected:
  /// False if the topic has to be sent again.
  bool settle(const std::string& topic, wire::ErrorCode error,
              const std::optional<std::string>& message) {
    if (error == wire::ErrorCode::not_controller ||
        error == wire::ErrorCode::throttling_quota_exceeded) {
      obstacle_ = error;
      return false;
    }
    outcomes_.push_back({topic, error, message.value_or("")});
    return true;
  }

  void conclude(bool all_settled) {
    if (!all_settled) return retry(obstacle_);
    finish(std::move(outcomes_));
  }

 private:
  Admin::TopicOutcomes outcomes_;
  wire::ErrorCode obstacle_ = wire::ErrorCode::not_controller;
};

/// CreateTopics or CreatePartitions, whose response has its list in `answers`.
template <class Request, auto answers>
class CreationCall final : public TopicChangeCall {
 public:
  CreationCall(Admin& admin, Done done, std::vector<typename Request::Topic> topics)
      : TopicChangeCall(admin, std::move(done)), left_(std::move(topics)) {}

 private:
  void attempt() override {
    const Request request{.topics = left_, .timeout_ms = server_timeout()};
    ask(metadata().controller(), request, [this](const typename Request::Response& response) {
      for (const auto& answer : response.*answers) {
        if (!settle(answer.name, answer.error_code, answer.error_message)) continue;
        std::erase_if(left_, [&](const auto& topic) { return topic.name == answer.name; });
      }
      conclude(left_.empty());
    });
  }

  std::vector<typename Request::Topic> left_;
};

class DeleteTopicsCall final : public TopicChangeCall {
 public:
  DeleteTopicsCall(Admin& admin, Done done, std::vector<std::string> topics)
      : TopicChangeCall(admin, std::move(done)), left_(std::move(topics)) {}

 private:
  void attempt() override {
    wire::DeleteTopicsRequest request{.topic_names = left_, .timeout_ms = server_timeout()};
    for (const std::string& topic : left_) request.topics.push_back({.name = topic});
    ask(metadata().controller(), request, [this](const wire::DeleteTopicsResponse& response) {
      for (const auto& answer : response.responses) {
        const std::string topic = answer.name.value_or("");
        if (settle(topic, answer.error_code, answer.error_message)) std::erase(left_, topic);
      }
      conclude(left_.empty());
    });
  }

  std::vector<std::string> left_;
};

/// A question that one Metadata response answers.
template <class T>
class MetadataCall final : public AdminCallFor<T> {
 public:
  using Extract = T (*)(wire::MetadataResponse&);

  MetadataCall(Admin& admin, Callback<AdminResult<T>> done, wire::MetadataRequest request,
               Extract extract)
      : AdminCallFor<T>(admin, std::move(done)), request_(std::move(request)), extract_(extract) {}

 private:
  void attempt() override {
    this->ask(this->any_broker(), request_, [this](wire::MetadataResponse& response) {
      if (response.brokers.empty()) return this->retry(wire::ErrorCode::broker_not_available);
      this->finish(extract_(response));
    });
  }

  wire::MetadataRequest request_;
  Extract extract_;
};

class DescribeConfigsCall final : public AdminCallFor<Admin::Configs> {
 public:
  DescribeConfigsCall(Admin& admin, Done done, wire::ResourceType type, const std::string& name)
      : AdminCallFor(admin, std::move(done)),
        request_{.resources = {{type, name}}, .include_synonyms = true} {
    if (type != wire::ResourceType::topic) {
      std::from_chars(name.data(), name.data() + name.size(), broker_.value);
    }
  }

 private:
  void attempt() override {
    const auto then = [this](wire::DescribeConfigsResponse& response) {
      if (response.results.empty()) return stumble(wire::ErrorCode::unknown_server_error);
      auto& answer = response.results.front();
      if (answer.error_code == wire::ErrorCode::none) return finish(std::move(answer.configs));
      finish(AdminError{answer.error_code, answer.error_message.value_or("")});
    };
    // Only a broker knows its own settings.
    if (broker_.valid()) return ask(broker_, request_, then);
    ask(any_broker(), request_, then);
  }

  wire::DescribeConfigsRequest request_;
  BrokerId broker_;
};

class ListOffsetsCall final : public AdminCallFor<Admin::ListedOffsets> {
 public:
  ListOffsetsCall(Admin& admin, Done done, const std::vector<TopicPartition>& partitions,
                  WallTime timestamp)
      : AdminCallFor(admin, std::move(done)),
        left_(partitions.begin(), partitions.end()),
        timestamp_(timestamp) {}

 private:
  void attempt() override {
    find_leaders({left_.begin(), left_.end()},
                 [this](const Metadata& leaders) { ask_leaders(leaders); });
  }

  void ask_leaders(const Metadata& leaders) {
    std::map<BrokerId, wire::ListOffsetsRequest> requests;
    for (const TopicPartition& partition : left_) {
      const wire::ErrorCode error = leaders.topic(partition.topic)->error;
      if (error != wire::ErrorCode::none) return stumble(error);
      const Leader leader = leaders.leader(partition);
      if (metadata().endpoint(leader.id) == nullptr) {
        return retry(wire::ErrorCode::leader_not_available);
      }
      auto& topics = requests[leader.id].topics;
      if (topics.empty() || topics.back().name != partition.topic)
        topics.push_back({partition.topic});
      topics.back().partitions.push_back({partition.partition, leader.epoch, timestamp_});
    }

    unanswered_ = requests.size();
    if (requests.empty()) return finish(std::move(found_));
    for (const auto& [leader, request] : requests) {
      ask(leader, request,
          [this](const wire::ListOffsetsResponse& response) { collect(response); });
    }
  }

  void collect(const wire::ListOffsetsResponse& response) {
    for (const auto& topic : response.topics) {
      for (const auto& answer : topic.partitions) {
        if (answer.error_code != wire::ErrorCode::none) return stumble(answer.error_code);
        const TopicPartition partition{topic.name, answer.partition_index};
        if (left_.erase(partition) > 0) found_[partition] = answer;
      }
    }
    if (--unanswered_ > 0) return;
    if (!left_.empty()) return stumble(wire::ErrorCode::unknown_server_error);
    finish(std::move(found_));
  }

  std::set<TopicPartition> left_;
  WallTime timestamp_;
  std::size_t unanswered_ = 0;
  Admin::ListedOffsets found_;
};

class AlterConfigsCall final : public AdminCallFor<Admin::Done> {
 public:
  AlterConfigsCall(Admin& admin, Done done, wire::IncrementalAlterConfigsRequest request)
      : AdminCallFor(admin, std::move(done)), request_(std::move(request)) {}

 private:
  void attempt() override {
    ask(any_broker(), request_, [this](const wire::AlterConfigsResponse& response) {
      if (response.responses.empty()) return stumble(wire::ErrorCode::unknown_server_error);
      const auto& answer = response.responses.front();
      if (answer.error_code == wire::ErrorCode::none) return finish(Admin::Done{});
      finish(AdminError{answer.error_code, answer.error_message.value_or("")});
    });
  }

  wire::IncrementalAlterConfigsRequest request_;
};

}  // namespace

Admin::Admin(Runtime& runtime, ClientSettings settings, Duration api_timeout)
    : runtime_(runtime),
      settings_(std::move(settings)),
      api_timeout_(api_timeout),
      cluster_(runtime, settings_, [this] { begin_calls(); }) {}

Admin::~Admin() = default;

void Admin::begin_calls() {
  if (cluster_.metadata().brokers().empty()) return;
  for (const auto& call : calls_) call->begin();
}

Handle Admin::create_topics(std::vector<NewTopic> topics,
                            Callback<AdminResult<TopicOutcomes>> done) {
  using Call = CreationCall<wire::CreateTopicsRequest, &wire::CreateTopicsResponse::topics>;
  return start<Call>(std::move(done), std::move(topics));
}

Handle Admin::create_partitions(std::vector<NewPartitions> topics,
                                Callback<AdminResult<TopicOutcomes>> done) {
  using Call =
      CreationCall<wire::CreatePartitionsRequest, &wire::CreatePartitionsResponse::results>;
  return start<Call>(std::move(done), std::move(topics));
}

Handle Admin::delete_topics(std::vector<std::string> topics,
                            Callback<AdminResult<TopicOutcomes>> done) {
  return start<DeleteTopicsCall>(std::move(done), std::move(topics));
}

Handle Admin::describe_cluster(Callback<AdminResult<ClusterDescription>> done) {
  return start<MetadataCall<ClusterDescription>>(
      std::move(done), describing(std::vector<std::string>()), [](wire::MetadataResponse& answer) {
        return ClusterDescription{answer.cluster_id, answer.controller_id, answer.brokers};
      });
}

Handle Admin::describe_topics(const std::optional<std::vector<std::string>>& topics,
                              Callback<AdminResult<TopicDescriptions>> done) {
  return start<MetadataCall<TopicDescriptions>>(
      std::move(done), describing(topics),
      [](wire::MetadataResponse& answer) { return std::move(answer.topics); });
}

Handle Admin::describe_configs(wire::ResourceType type, const std::string& name,
                               Callback<AdminResult<Configs>> done) {
  return start<DescribeConfigsCall>(std::move(done), type, name);
}

Handle Admin::alter_configs(wire::ResourceType type, const std::string& name,
                            const std::vector<wire::ConfigEdit>& edits,
                            Callback<AdminResult<Done>> done) {
  return start<AlterConfigsCall>(std::move(done),
                                 wire::IncrementalAlterConfigsRequest{{{type, name, edits}}});
}

Handle Admin::list_offsets(const std::vector<TopicPartition>& partitions, WallTime timestamp,
                           Callback<AdminResult<ListedOffsets>> done) {
  return start<ListOffsetsCall>(std::move(done), partitions, timestamp);
}

}  // namespace faultline::client
