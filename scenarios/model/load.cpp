#include "scenarios/model/load.hpp"

#include <algorithm>

#include "core/settings/text.hpp"
#include "scenarios/model/defects.hpp"
#include "scenarios/model/limits.hpp"
#include "scenarios/model/overrides.hpp"
#include "scenarios/model/read_hardware.hpp"
#include "scenarios/model/sections.hpp"
#include "scenarios/model/spellings.hpp"
#include "scenarios/model/text_file.hpp"
#include "scenarios/model/write.hpp"

namespace faultline::scenario {
namespace {

std::string file_stem(const std::string& path) {
  const std::string file = path.substr(path.rfind('/') + 1);
  return file.substr(0, file.rfind('.'));
}

std::vector<CheckName> read_checks(const Input& expect, std::string_view key) {
  std::vector<CheckName> checks;
  const auto listed = expect.find(key);
  if (!listed) return checks;
  for (const Input& item :
       listed->is(JsonNode::Type::list) ? listed->items() : std::vector{*listed}) {
    const CheckName check = item.choice("check", check_names);
    if (std::ranges::count(checks, check) == 0) checks.push_back(check);
  }
  return checks;
}

Expect read_expect(const Input& input) {
  input.allow_keys({"min_records_per_s", "max_lag_records", "max_ack_p99", "max_end_to_end_p99",
                    "max_unavailable", "max_failed", "allow", "violates"});
  Expect expect{.allow = read_checks(input, "allow"), .violates = read_checks(input, "violates")};
  if (const auto rate = input.find("min_records_per_s")) {
    expect.min_records_per_s = rate->number(0, 1e12);
  }
  if (const auto lag = input.find("max_lag_records")) {
    expect.max_lag_records = lag->whole_number(0, INT64_MAX);
  }
  if (const auto failed = input.find("max_failed")) {
    expect.max_failed = failed->whole_number(0, INT64_MAX);
  }
  if (const auto time = input.find("max_ack_p99")) expect.max_ack_p99 = time->duration();
  if (const auto time = input.find("max_end_to_end_p99")) {
    expect.max_end_to_end_p99 = time->duration();
  }
  if (const auto time = input.find("max_unavailable")) expect.max_unavailable = time->duration();
  return expect;
}

Duration read_admin(const Input& input, const Scenario& scenario) {
  input.allow_keys({"every"});
  const auto is_taken = [](const auto& part) { return part.name.starts_with(admin_prefix); };
  if (std::ranges::any_of(scenario.topics, is_taken) ||
      std::ranges::any_of(scenario.groups, is_taken)) {
    input.refuse(fmt::format("it needs the names that start with {} for itself", admin_prefix));
  }
  if (scenario.topics.empty()) input.refuse("it needs a topic to look at");
  const auto every = input.find("every");
  return every ? every->duration(10ms) : 5s;
}

Scenario read_scenario(const Input& input, Use use) {
  input.allow_keys({std::begin(top_level_keys), std::end(top_level_keys)});
  Scenario scenario{.source = input.source().name};
  if (const auto schema = input.find("$schema")) schema->text();
  const auto name = input.find("name");
  scenario.name = name ? checked_name(*name, name->text()) : file_stem(scenario.source);
  if (const auto text = input.find("description")) scenario.description = text->text();
  if (const auto seed = input.find("seed")) scenario.seed = seed->whole_number(0, UINT64_MAX);
  if (const auto time = input.find("duration")) scenario.duration = time->duration(1ms);
  scenario.served = use != Use::run;
  if (use == Use::serve_until_ended || (scenario.served && !input.find("duration"))) {
    scenario.duration = limits::serving;
  }
  if (const auto time = input.find("settle")) scenario.settle = time->duration();

  scenario.cluster = read_cluster(input.section("cluster"));
  scenario.topics = read_topics(input.required("topics"), scenario.cluster);
  const auto operations = input.find("operations");
  if (operations) read_late_topics(*operations, scenario);
  read_producers(input.section("producers"), scenario);
  read_groups(input.section("groups"), scenario);
  read_pipelines(input.section("pipelines"), scenario);
  read_processes(input.section("processes"), scenario);
  if (const auto checks = input.find("checks")) read_user_checks(*checks, scenario);
  if (operations) read_operations(*operations, scenario);
  if (const auto admin = input.find("admin")) scenario.admin_every = read_admin(*admin, scenario);
  if (const auto faults = input.find("faults")) scenario.faults = read_faults(*faults, scenario);
  if (const auto chaos = input.find("chaos")) scenario.chaos = read_chaos(*chaos, scenario);
  scenario.expect = read_expect(input.section("expect"));
  return scenario;
}

Defect read_defect(const Input& input) {
  const auto defect = input.find("defect");
  return defect && defect->text() != "none" ? defect->choice("defect", defects) : Defect::none;
}

void apply_overrides(JsonNode& root, const std::vector<std::string>& overrides, InputSource& file) {
  if (root.type != JsonNode::Type::object) Input(root, "", file).expected("an object");
  for (const std::string& assignment : overrides) apply_override(root, assignment, file);
}

void inline_config_file(JsonNode& part, const std::vector<SettingOwner>& owners,
                        InputSource& file) {
  if (part.find("config_file") == nullptr) return;
  const Input input(part, part.key, file);
  const Config config(input, owners, read_library(input));
  JsonNode settings{.type = JsonNode::Type::object};
  for (const SettingOwner owner : owners) {
    for (const auto& [setting, value] : config.properties(owner)) {
      settings.set(setting, json_string(value));
    }
  }
  part.erase("config_file");
  part.set("config", std::move(settings));
}

void inline_config_files(JsonNode& root, InputSource& file) {
  using enum SettingOwner;
  constexpr Named<SettingOwner> owners[] = {
      {"topics", topic}, {"producers", producer}, {"groups", consumer}};
  for (JsonNode& section : root.children) {
    if (section.key == "cluster") inline_config_file(section, {broker, zookeeper}, file);
    for (JsonNode& part : section.children) {
      if (section.key == "pipelines") inline_config_file(part, {consumer, producer}, file);
      if (section.key == "operations") inline_config_file(part, {topic}, file);
    }
    if (const auto owner = value_in(owners, section.key)) {
      for (JsonNode& part : section.children) inline_config_file(part, {*owner}, file);
    }
  }
}

void inline_profile(JsonNode& root, InputSource& file) {
  const auto profile = Input(root, "", file).section("cluster").find("profile");
  if (!profile || !profile->is(JsonNode::Type::string)) return;
  root.member("cluster").set("profile", read_profile_file(*profile));
}

void forget_overrides(JsonNode& node) {
  node.set_by = {};
  for (JsonNode& child : node.children) forget_overrides(child);
}

}  // namespace

std::string checked_name(const Input& where, const std::string& name) {
  const auto is_control = [](unsigned char byte) { return byte < 0x20 || byte == 0x7f; };
  if (name.empty() || name.size() > limits::name_bytes || std::ranges::any_of(name, is_control)) {
    where.refuse(
        fmt::format("a name has 1 to {} bytes, and no control characters", limits::name_bytes));
  }
  return name;
}

Result<JsonNode, LoadError> parse_file(std::string_view text, const std::string& source) {
  if (trim(text).empty()) return LoadError{source + ": the file is empty"};
  auto root = parse_json(text);
  if (root) return std::move(*root);
  const auto& [where, problem] = root.error();
  return LoadError{fmt::format("{}: {}{}{}", source, where, where.empty() ? "" : ": ", problem)};
}

Result<Loaded, LoadError> load(std::string_view text, const std::string& source,
                               const std::vector<std::string>& overrides) {
  auto root = parse_file(text, source);
  if (!root) return root.error();
  return load_document(std::move(*root), source, overrides);
}

Result<Loaded, LoadError> load_document(JsonNode document, const std::string& source,
                                        const std::vector<std::string>& overrides, Use use) {
  InputSource file{.name = source};
  try {
    apply_overrides(document, overrides, file);
    const Input input(document, "", file);
    Loaded loaded{.scenario = read_scenario(input, use),
                  .defect = read_defect(input),
                  .stamp = read_stamp(document, input)};
    loaded.scenario.overrides = overrides;
    loaded.warnings = std::move(file.warnings);
    loaded.files = std::move(file.included);
    loaded.files.insert(loaded.files.begin(), source);
    return loaded;
  } catch (const BadInput& mistake) {
    return LoadError{mistake.message};
  }
}

Result<JsonNode, LoadError> self_contained(std::string_view text, const std::string& source,
                                           const std::vector<std::string>& overrides) {
  auto root = parse_file(text, source);
  if (!root) return root;
  InputSource file{.name = source};
  try {
    apply_overrides(*root, overrides, file);
    inline_config_files(*root, file);
    inline_profile(*root, file);
  } catch (const BadInput& mistake) {
    return LoadError{mistake.message};
  }
  forget_overrides(*root);
  return root;
}

Result<Loaded, LoadError> load_file(const std::string& path,
                                    const std::vector<std::string>& overrides) {
  const auto text = read_text_file(path);
  if (!text) return text.error();
  return load(*text, path, overrides);
}

}  // namespace faultline::scenario
