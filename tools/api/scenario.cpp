#include "faultline/scenario.hpp"

#include "core/settings/names.hpp"
#include "core/settings/text.hpp"
#include "scenarios/library/library.hpp"
#include "scenarios/model/write.hpp"
#include "tools/api/running.hpp"

namespace faultline {
namespace {

using scenario::JsonNode;

/// The member of `parent` called `key`, made if it is missing.
JsonNode& container_in(JsonNode& parent, std::string_view key, JsonNode::Type type) {
  JsonNode& child = parent.member(key);
  if (child.type == JsonNode::Type::null) child.type = type;
  if (child.type == type) return child;
  throw BadScenario(fmt::format("{}: expected {}", quote(key),
                                type == JsonNode::Type::list ? "a list" : "an object"));
}

JsonNode& part_in(JsonNode& root, std::string_view section, std::string_view name) {
  constexpr auto object = JsonNode::Type::object;
  return container_in(container_in(root, section, object), name, object);
}

JsonNode json_or_string(const std::string& text) {
  auto parsed = scenario::parse_json(text);
  return parsed ? std::move(*parsed) : scenario::json_string(text);
}

}  // namespace

std::string_view version() { return FAULTLINE_VERSION; }

struct Scenario::Parts {
  api::Document document;
  api::Code code;
};

Scenario::Scenario(Parts parts) : parts_(std::make_unique<Parts>(std::move(parts))) {}

Scenario::Scenario(const std::string& name)
    : Scenario(Parts{api::read_document(R"({"topics": {}})", name)}) {
  parts_->document.json.set("name", scenario::json_string(name));
}

Scenario Scenario::load(const std::string& path) {
  return Scenario(Parts{api::read_document_file(path)});
}

Scenario Scenario::parse(std::string_view json) {
  return Scenario(Parts{api::read_document(json, "scenario")});
}

Scenario Scenario::built_in(std::string_view name) {
  if (const scenario::BuiltIn* found = scenario::find_built_in(name)) {
    return Scenario(Parts{api::read_document(found->text, std::string(name))});
  }
  throw BadScenario("unknown built-in scenario " + quote(name) +
                    suggestion(name, names_in(scenario::built_ins())));
}

Scenario::Scenario(const Scenario& other) : Scenario(*other.parts_) {}

Scenario& Scenario::operator=(const Scenario& other) {
  if (this != &other) *parts_ = *other.parts_;
  return *this;
}

Scenario::~Scenario() = default;

Scenario& Scenario::set(std::string_view key, std::string_view value) {
  api::Document& document = parts_->document;
  document = api::read_document(json(), document.source, {fmt::format("{}={}", key, value)});
  return *this;
}

Scenario& Scenario::set(std::string_view key, Duration value) {
  return set(key, scenario::json_duration(value).text);
}

Scenario& Scenario::topic(const std::string& name, std::int32_t partitions) {
  part_in(parts_->document.json, "topics", name)
      .set("partitions", scenario::json_integer(partitions));
  return *this;
}

Scenario& Scenario::fault(const Fault& fault) {
  JsonNode entry{.type = JsonNode::Type::object};
  entry.set("at", scenario::json_duration(fault.at));
  entry.set("kind", scenario::json_string(fault.kind));
  entry.set("target", scenario::json_string(fault.target));
  if (fault.lasts) entry.set("for", scenario::json_duration(*fault.lasts));
  for (const auto& [key, value] : fault.with) entry.set(key, json_or_string(value));
  JsonNode& faults = container_in(parts_->document.json, "faults", JsonNode::Type::list);
  faults.children.push_back(std::move(entry));
  return *this;
}

Scenario& Scenario::process(const std::string& name, ApplicationFactory make) {
  if (!make) throw BadScenario(fmt::format("the process {} needs a factory", quote(name)));
  part_in(parts_->document.json, "processes", name);
  parts_->code.processes[name] = std::move(make);
  return *this;
}

Scenario& Scenario::instances(const std::string& process, std::int32_t count) {
  if (!parts_->code.processes.contains(process)) {
    throw BadScenario(fmt::format("unknown process {}; add it first", quote(process)));
  }
  part_in(parts_->document.json, "processes", process).set("count", scenario::json_integer(count));
  return *this;
}

Scenario& Scenario::check(const std::string& name, Check check) {
  if (!check) throw BadScenario(fmt::format("the check {} needs a function", quote(name)));
  auto& names = container_in(parts_->document.json, "checks", JsonNode::Type::list).children;
  if (std::ranges::count(names, name, &JsonNode::text) == 0) {
    names.push_back(scenario::json_string(name));
  }
  parts_->code.checks[name] = std::move(check);
  return *this;
}

std::string Scenario::json() const { return scenario::format_json(parts_->document.json); }

RunReport Scenario::run(const RunOptions& options) const {
  return api::run(parts_->document, api::Origin::scenario, parts_->code, options);
}

RunReport Scenario::replay(const std::string& repro_path, const RunOptions& options) const {
  return api::run(api::read_document_file(repro_path), api::Origin::repro, parts_->code, options);
}

HuntReport Scenario::hunt(const HuntOptions& options) const {
  return api::hunt(parts_->document, parts_->code, options);
}

HuntReport Scenario::shrink(std::uint64_t seed, const HuntOptions& options) const {
  return api::shrink(parts_->document, parts_->code, seed, options);
}

}  // namespace faultline
