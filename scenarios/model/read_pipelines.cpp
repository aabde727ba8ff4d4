#include <algorithm>
#include <map>

#include "scenarios/model/client_keys.hpp"
#include "scenarios/model/limits.hpp"

namespace faultline::scenario {
namespace {

/// A setting that the pipeline's own keys decide.
void impose(const Config& config, Properties& properties, const std::string& setting,
            const std::string& value, std::string_view reason) {
  if (properties.try_emplace(setting, value).first->second != value) config.refuse(setting, reason);
}

void read_clients_of(const Input& input, const Scenario& scenario, GroupSpec& pipeline) {
  const ClientDefaults library = read_library(input);
  const Config config(input, {SettingOwner::consumer, SettingOwner::producer}, library);
  Properties reading = config.properties(SettingOwner::consumer);
  Properties writing = config.properties(SettingOwner::producer);
  impose(config, reading, "enable.auto.commit", "false", "a pipeline makes its own commits");

  const auto exactly_once = input.find("exactly_once");
  if (exactly_once && exactly_once->boolean()) {
    reading.try_emplace("isolation.level", "read_committed");
    if (writing["transactional.id"].empty()) writing["transactional.id"] = pipeline.name;
  } else {
    impose(config, writing, "transactional.id", "", R"(needs "exactly_once": true)");
  }
  pipeline.settings = member_settings(config, std::move(reading), input, scenario);
  pipeline.output->settings = writer_settings(config, writing, input, scenario);
}

GroupSpec read_pipeline(const Input& input, const Scenario& scenario) {
  GroupSpec pipeline{.name = read_client_name(input)};
  if (scenario.find_group(pipeline.name) != nullptr ||
      scenario.find_producer(pipeline.name) != nullptr) {
    input.refuse("a producer or a group has this name already");
  }
  input.allow_keys({"from", "to", "workers", "exactly_once", "commit_every", "size", "process_time",
                    "start", "restart_every", "rack", "defaults", "config", "config_file"});
  pipeline.topics = read_subscription(input.required("from"), scenario);
  read_members(input, "workers", scenario, pipeline);

  ProducerSpec& output = pipeline.output.emplace();
  output.name = pipeline.name;
  output.topic = read_topic_reference(input.required("to"), scenario);
  output.count = pipeline.consumers;
  if (const auto size = input.find("size")) {
    output.size = static_cast<std::int32_t>(size->bytes(0, limits::record_bytes));
  }
  if (const auto time = input.find("commit_every")) output.commit_every = time->duration();
  read_clients_of(input, scenario, pipeline);
  return pipeline;
}

/// The topics whose records can reach one of `topics` through the pipelines, and those themselves.
std::vector<std::string> upstream_of(std::vector<std::string> topics, const Scenario& scenario) {
  for (std::size_t next = 0; next < topics.size(); ++next) {
    for (const GroupSpec& group : scenario.groups) {
      if (!group.output || group.output->topic != topics[next]) continue;
      for (const std::string& source : group.topics) {
        if (std::ranges::count(topics, source) == 0) topics.push_back(source);
      }
    }
  }
  return topics;
}

}  // namespace

void need_keys_from_pipelines(const Input& where, const std::string& topic,
                              const Scenario& scenario) {
  const std::vector<std::string> sources = upstream_of({topic}, scenario);
  for (const ProducerSpec& producer : scenario.producers) {
    if (producer.keys > 0 || producer.topic == topic) continue;
    if (std::ranges::count(sources, producer.topic) == 0) continue;
    where.refuse(
        fmt::format("a pipeline would never get the records of producer \"{}\" into the "
                    "compacted topic \"{}\", since they have no keys",
                    producer.name, topic));
  }
}

void read_pipelines(const Input& pipelines, Scenario& scenario) {
  const std::vector<Input> members = pipelines.members();
  if (std::ssize(members) > limits::pipelines) {
    pipelines.refuse(fmt::format("more pipelines than the limit of {}", limits::pipelines));
  }
  for (const Input& member : members) {
    const GroupSpec& pipeline = scenario.groups.emplace_back(read_pipeline(member, scenario));
    limit_clients(member, scenario.clients());
    if (std::ranges::count(upstream_of(pipeline.topics, scenario), pipeline.output->topic) > 0) {
      member.required("to").refuse("its records would go round in a circle for ever");
    }
  }
  for (const Input& member : members) {
    const TopicSpec& output = *scenario.find_topic(member.required("to").text());
    if (output.settings.compacts()) need_keys_from_pipelines(member, output.name, scenario);
  }
}

}  // namespace faultline::scenario
