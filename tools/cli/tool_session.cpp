#include "tools/cli/tool_session.hpp"

#include <algorithm>

namespace faultline::cli {
namespace {

/// Long enough for a broker that was started a moment before.
constexpr Duration patience_with_refusals = 1s;
constexpr Duration patience_with_silence = 5s;
constexpr Duration patience_with_the_controller = 2s;

/// Asks one bootstrap server until it answers.
class Probe {
 public:
  Probe(Runtime& runtime, const Endpoint& server, const ClientSettings& settings)
      : connection_(runtime, server, settings), retry_(runtime, {50ms}, [this] { ask(); }) {
    ask();
  }

  bool answered() const { return answered_; }
  bool failed() const { return static_cast<bool>(error_); }
  std::string problem() const {
    std::string why = error_ ? error_.message() : "no answer";
    if (error_ == std::errc::bad_message || error_ == std::errc::message_size) {
      why = "it does not speak plaintext Kafka";
    }
    return fmt::format("{} ({})", connection_.endpoint(), why);
  }

 private:
  void ask() {
    const wire::MetadataRequest request{.topics = std::vector<wire::MetadataRequest::Topic>()};
    request_ = connection_.send(request, patience_with_silence, [this](const auto& response) {
      answered_ = static_cast<bool>(response);
      if (answered_) return;
      error_ = response.error();
      retry_.later();
    });
  }

  client::BrokerConnection connection_;
  Retry retry_;
  Handle request_;
  bool answered_ = false;
  std::error_code error_;
};

}  // namespace

ToolSession::ToolSession(const ClientSettings& settings, Duration api_timeout)
    : admin_(loop_.runtime(), settings, api_timeout) {
  await_a_broker(settings);
}

void ToolSession::await_a_broker(const ClientSettings& settings) {
  std::list<Probe> probes;
  for (const Endpoint& server : settings.bootstrap_servers)
    probes.emplace_back(runtime(), server, settings);
  const auto answered = [&] { return std::ranges::any_of(probes, &Probe::answered); };
  if (run_until(answered, patience_with_refusals)) return;
  run_until([&] { return answered() || std::ranges::all_of(probes, &Probe::failed); },
            patience_with_silence - patience_with_refusals);
  if (answered()) return;
  std::string problems;
  for (const Probe& probe : probes) problems += (problems.empty() ? "" : ", ") + probe.problem();
  throw ToolError("cannot reach a broker at " + problems);
}

bool ToolSession::run_until(const std::function<bool()>& done, Duration limit) {
  const bool reached = done() || loop_.run_until(done, limit);
  if (loop_.exit()) throw std::runtime_error(loop_.exit()->reason);
  return reached;
}

client::Admin::TopicDescriptions ToolSession::topics(
    const std::optional<std::vector<std::string>>& names) {
  using wire::MetadataResponse;
  auto found = call<client::Admin::TopicDescriptions>(&client::Admin::describe_topics, names);
  std::erase_if(found, [](const MetadataResponse::Topic& topic) {
    return topic.error_code == wire::ErrorCode::unknown_topic_or_partition || !topic.name;
  });
  std::ranges::sort(found, {}, &MetadataResponse::Topic::name);
  for (MetadataResponse::Topic& topic : found) {
    if (topic.error_code != wire::ErrorCode::none) {
      throw ToolError(explain({topic.error_code, "Cannot describe topic " + *topic.name + "."}));
    }
    std::ranges::sort(topic.partitions, {}, &MetadataResponse::Partition::partition_index);
  }
  return found;
}

wire::MetadataResponse::Topic ToolSession::topic(const std::string& name) {
  auto found = topics(std::vector{checked_topic_name(name)});
  if (found.empty()) throw ToolError(fmt::format("Topic '{}' does not exist.", name));
  return std::move(found.front());
}

std::map<TopicPartition, BrokerId> ToolSession::leaders() {
  std::map<TopicPartition, BrokerId> found;
  for (const auto& topic : topics(std::nullopt)) {
    for (const auto& partition : topic.partitions) {
      found[{*topic.name, partition.partition_index}] = partition.leader_id;
    }
  }
  return found;
}

std::map<TopicPartition, Offset> ToolSession::offsets(const std::vector<TopicPartition>& partitions,
                                                      WallTime timestamp) {
  std::map<TopicPartition, Offset> found;
  for (const auto& [partition, listed] :
       call<client::Admin::ListedOffsets>(&client::Admin::list_offsets, partitions, timestamp)) {
    found[partition] = listed.offset;
  }
  return found;
}

client::Admin::Configs ToolSession::configs(wire::ResourceType type, const std::string& name) {
  return call<client::Admin::Configs>(&client::Admin::describe_configs, type, name);
}

client::Admin::Reassignments ToolSession::reassignments_if_known() {
  client::Admin::Reassignments found;
  const Handle call = admin_.list_reassignments([&](auto outcome) {
    if (outcome) found = std::move(*outcome);
  });
  run_until([&] { return !call.pending(); }, patience_with_the_controller);
  return found;
}

std::string ToolSession::explain(const client::AdminError& error) {
  std::string code = name(error.code);
  if (error.message.empty() || error.message == code) return code;
  return fmt::format("{} ({})", error.message, code);
}

std::string value_of(const client::Admin::Configs& configs, std::string_view name) {
  const auto found = std::ranges::find(configs, name, &wire::DescribeConfigsResponse::Config::name);
  return found == configs.end() ? "" : found->value.value_or("");
}

std::string format_brokers(const std::vector<BrokerId>& brokers) {
  std::string list;
  for (const BrokerId broker : brokers)
    list += fmt::format("{}{}", list.empty() ? "" : ",", broker);
  return list;
}

std::string partitions_with(const client::Admin::PartitionOutcomes& outcomes,
                            wire::ErrorCode error) {
  std::string list;
  for (const auto& [partition, outcome] : outcomes) {
    if (outcome.error == error) list += fmt::format("{}{}", list.empty() ? "" : ",", partition);
  }
  return list;
}

void throw_failures(const client::Admin::PartitionOutcomes& outcomes) {
  std::string failures;
  for (const auto& [partition, outcome] : outcomes) {
    if (outcome.error == wire::ErrorCode::none) continue;
    failures += fmt::format("{}{}: {}", failures.empty() ? "" : "; ", partition,
                            ToolSession::explain({outcome.error, outcome.message}));
  }
  if (!failures.empty()) throw ToolError(failures);
}

}  // namespace faultline::cli
