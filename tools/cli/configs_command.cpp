#include <algorithm>

#include "core/settings/text.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/cli/tool_session.hpp"

namespace faultline::cli {
namespace {

using client::Admin;
using wire::ConfigSource;
using wire::ResourceType;

constexpr ToolOption configs_options[] = {
    {"--describe", nullptr, "Show the settings that were changed at run time"},
    {"--alter", nullptr, "Change settings"},
    {"--entity-type", "TYPE", "topics or brokers"},
    {"--entity-name", "NAME", "A topic's name or a broker's id; --describe takes all by default"},
    {"--entity-default", nullptr, "In place of a name: the defaults for all brokers"},
    {"--topic", "NAME", "Short for --entity-type topics --entity-name NAME"},
    {"--broker", "ID", "Short for --entity-type brokers --entity-name ID"},
    {"--broker-defaults", nullptr, "Short for --entity-type brokers --entity-default"},
    {"--all", nullptr, "For --describe: show every setting in force"},
    {"--add-config", "A=1,B=[X,Y]", "For --alter: settings to set"},
    {"--delete-config", "A,B", "For --alter: settings to return to their defaults"},
};

constexpr AbsentOption absent_from_configs[] = {
    {"--zookeeper", "give a broker's address to --bootstrap-server"},
};

constexpr Named<ResourceType> entity_types[] = {{"topics", ResourceType::topic},
                                                {"brokers", ResourceType::broker}};

constexpr Named<ConfigSource> config_sources[] = {
    {"DYNAMIC_TOPIC_CONFIG", ConfigSource::dynamic_topic_config},
    {"DYNAMIC_BROKER_CONFIG", ConfigSource::dynamic_broker_config},
    {"DYNAMIC_DEFAULT_BROKER_CONFIG", ConfigSource::dynamic_default_broker_config},
    {"STATIC_BROKER_CONFIG", ConfigSource::static_broker_config},
    {"DEFAULT_CONFIG", ConfigSource::default_config},
};

struct Entity {
  ResourceType type = ResourceType::topic;
  /// None for all of the type. For brokers the empty name stands for their defaults.
  std::optional<std::string> name;

  bool is_topic() const { return type == ResourceType::topic; }
  bool is_default() const { return !is_topic() && name == ""; }
  std::string title() const {
    return is_default() ? "all brokers" : (is_topic() ? "topic " : "broker ") + *name;
  }
  bool owns(const Admin::Configs::value_type& config) const {
    return is_default() ||
           config.config_source == (is_topic() ? ConfigSource::dynamic_topic_config
                                               : ConfigSource::dynamic_broker_config);
  }
};

Entity read_entity(const ToolArguments& arguments) {
  const std::string_view option =
      arguments.one_of({"--entity-type", "--topic", "--broker", "--broker-defaults"});
  arguments.only_with("--entity-type", {"--entity-name", "--entity-default"});
  arguments.exclude("--entity-default", "--entity-name");
  if (option == "--broker-defaults") return {ResourceType::broker, ""};
  const std::string& given = arguments.text(option);
  if (option == "--topic") return {ResourceType::topic, given};
  if (option == "--broker") return {ResourceType::broker, given};
  const auto type = value_in(entity_types, given);
  if (!type) {
    throw UsageError("--entity-type: unknown type " + quote(given) +
                     suggestion(given, names_in(entity_types)));
  }
  if (arguments.has("--entity-default")) {
    if (type == ResourceType::broker) return {*type, ""};
    throw UsageError("--entity-default: topics take their defaults from server.properties");
  }
  if (!arguments.has("--entity-name") && arguments.has("--describe")) return {*type};
  return {*type, arguments.text("--entity-name")};
}

/// The entities that `wanted` stands for, of which there has to be one if it has a name.
std::vector<Entity> find_entities(ToolSession& session, const Entity& wanted) {
  if (wanted.is_default()) return {wanted};
  std::vector<Entity> found;
  if (wanted.is_topic()) {
    if (wanted.name) return {{wanted.type, session.topic(*wanted.name).name}};
    for (const auto& topic : session.topics(std::nullopt))
      found.push_back({wanted.type, topic.name});
    return found;
  }
  for (const auto& broker :
       session.call<client::ClusterDescription>(&Admin::describe_cluster).brokers) {
    const std::string id = std::to_string(broker.node_id.value);
    if (wanted.name.value_or(id) == id) found.push_back({wanted.type, id});
  }
  if (found.empty())
    throw ToolError("There is no live broker " + quote(wanted.name.value_or("")) + ".");
  return found;
}

/// A value with commas in it stands in square brackets.
void read_added_configs(std::string_view list, std::vector<wire::ConfigEdit>& edits) {
  while (!list.empty()) {
    std::size_t end = list.find_first_of(",[");
    if (end != std::string_view::npos && list[end] == '[') {
      end = list.find(']', end);
      if (end == std::string_view::npos) throw UsageError("--add-config: a [ is not closed");
      end = list.find(',', end);
    }
    const auto [name, given] = parse_assignment("--add-config", list.substr(0, end));
    std::string_view value = trim(given);
    if (value.starts_with('[') && value.ends_with(']')) value = value.substr(1, value.size() - 2);
    edits.push_back({name, wire::ConfigOperation::set, std::string(value)});
    list = end == std::string_view::npos ? "" : list.substr(end + 1);
  }
}

std::vector<wire::ConfigEdit> read_edits(const ToolArguments& arguments) {
  std::vector<wire::ConfigEdit> edits;
  for (const std::string& list : arguments.all("--add-config")) read_added_configs(list, edits);
  for (const std::string& list : arguments.all("--delete-config")) {
    for (const std::string_view name : split(list, ',')) {
      edits.push_back({std::string(name), wire::ConfigOperation::remove});
    }
  }
  if (edits.empty() && arguments.has("--alter")) {
    throw UsageError("--alter needs --add-config or --delete-config");
  }
  return edits;
}

void alter_entity(ToolSession& session, const Entity& entity,
                  const std::vector<wire::ConfigEdit>& edits) {
  // Brokers take the removal of any name, so a misspelt one would pass for a success.
  const Admin::Configs configs = session.configs(entity.type, *entity.name);
  const std::vector<std::string_view> names = names_in(configs);
  for (const auto& [name, operation, value] : edits) {
    if (operation != wire::ConfigOperation::remove || std::ranges::count(names, name) > 0) continue;
    throw ToolError(fmt::format("{} has no setting {}{}", entity.title(), quote(name),
                                suggestion(name, names)));
  }
  session.call<Admin::Done>(&Admin::alter_configs, entity.type, *entity.name, edits);
  print(fmt::format("Completed updating config for {}.\n", entity.title()));
}

std::string format_config(const Admin::Configs::value_type& config) {
  std::string synonyms;
  for (const auto& [name, value, source] : config.synonyms) {
    const auto* known = std::ranges::find(config_sources, source, &Named<ConfigSource>::value);
    synonyms += fmt::format("{}{}:{}={}", synonyms.empty() ? "" : ", ",
                            known == std::end(config_sources) ? "UNKNOWN" : known->name, name,
                            value.value_or("null"));
  }
  return fmt::format("  {}={} sensitive={} synonyms={{{}}}\n", config.name,
                     config.value.value_or("null"), config.is_sensitive, synonyms);
}

void describe_entity(ToolSession& session, const Entity& entity, bool all) {
  std::string text =
      fmt::format("{} configs for {} are:\n", all ? "All" : "Dynamic", entity.title());
  for (const auto& config : session.configs(entity.type, *entity.name)) {
    if (all || entity.owns(config)) text += format_config(config);
  }
  print(text);
}

void run_configs(const ToolArguments& arguments) {
  const std::string_view action = arguments.one_of({"--describe", "--alter"});
  arguments.only_with("--describe", {"--all"});
  arguments.only_with("--alter", {"--add-config", "--delete-config"});
  const Entity wanted = read_entity(arguments);
  const auto edits = read_edits(arguments);
  ToolSession session(consumer_settings(arguments));
  for (const Entity& entity : find_entities(session, wanted)) {
    if (action == "--alter") {
      alter_entity(session, entity, edits);
    } else {
      describe_entity(session, entity, arguments.has("--all"));
    }
  }
}

}  // namespace

const Tool configs_tool{"configs", "Show and change settings at run time", configs_options,
                        run_configs, absent_from_configs};

}  // namespace faultline::cli
