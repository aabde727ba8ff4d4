#include "chaos/hunt/quarry.hpp"

#include "chaos/hunt/repro.hpp"
#include "chaos/plan.hpp"
#include "core/runtime/assert.hpp"
#include "scenarios/model/write.hpp"

namespace faultline::chaos {
namespace {

/// Chaos::aimed for a user's scenario that does not set it.
constexpr double share_aimed = 0.33;

/// A demonstration's violation is no find, and neither is a seed whose faults prevent it.
void allow_what_must_fail(scenario::JsonNode& document, const scenario::Expect& expect) {
  if (expect.violates.empty()) return;
  std::vector<scenario::CheckName> allowed = expect.allow;
  allowed.insert(allowed.end(), expect.violates.begin(), expect.violates.end());
  set_allowed(document, allowed);
  document.member("expect").erase("violates");
}

/// "core/log/log.cpp:12" from a message that ends with it in brackets.
std::string place_in_source(const std::string& message) {
  const std::size_t line = message.rfind("pp:");
  const std::size_t open = message.rfind('(', line);
  if (line == std::string::npos || open == std::string::npos) return "assertion";
  return message.substr(open + 1, message.find(')', line) - open - 1);
}

}  // namespace

Quarry Quarry::generated(std::function<std::string(std::uint64_t)> generate) {
  Quarry quarry;
  quarry.only_bugs_count_ = true;
  quarry.draw_ = [generate = std::move(generate)](std::uint64_t seed) {
    auto document = scenario::parse_json(generate(seed));
    FAULTLINE_ASSERT(document, "the generated scenario is {}", document.error().problem);
    // Or a repro could pass by allowing its own bug.
    document->erase("expect");
    return std::move(*document);
  };
  return quarry;
}

Result<Quarry, scenario::LoadError> Quarry::within(scenario::JsonNode document,
                                                   const std::string& source) {
  for (const char* key : {"defect", "version", "trace_hash", "checksum", "seed"}) {
    document.erase(key);
  }
  if (document.find("chaos") == nullptr) {
    document.set("chaos", {.type = scenario::JsonNode::Type::object});
  }
  const auto loaded = scenario::load_document(document, source);
  if (!loaded) return loaded.error();

  Quarry quarry;
  quarry.name_ = loaded->scenario.name;
  quarry.checksum_ = scenario::hash_text(scenario::checksum_of(document));
  document.set("name", scenario::json_string(quarry.name_));
  document.erase("chaos");
  allow_what_must_fail(document, loaded->scenario.expect);
  scenario::Scenario base = loaded->scenario;
  base.chaos->aimed = base.chaos->aimed.value_or(share_aimed);
  quarry.draw_ = [document, base](std::uint64_t seed) {
    scenario::JsonNode drawn = document;
    drawn.set("faults", scenario::to_json(plan_faults(base, seed).faults));
    return drawn;
  };
  return quarry;
}

Quarry Quarry::exactly(scenario::JsonNode document, std::string name) {
  Quarry quarry;
  quarry.name_ = std::move(name);
  quarry.checksum_ = scenario::hash_text(scenario::checksum_of(document));
  quarry.draw_ = [document = std::move(document)](std::uint64_t) { return document; };
  return quarry;
}

scenario::JsonNode Quarry::draw(std::uint64_t seed) const {
  scenario::JsonNode document = draw_(seed);
  document.set("seed", scenario::json_integer(seed));
  return document;
}

std::vector<scenario::Violation> Quarry::failures_of(const scenario::RunResult& run) const {
  std::vector<scenario::Violation> failures;
  for (const scenario::Violation& violation : run.violations) {
    if (violation.expectation != scenario::Expectation::none) continue;
    if (only_bugs_count_ && violation.cause != scenario::Cause::bug) continue;
    failures.push_back(violation);
    if (violation.check == scenario::CheckName::assertion) {
      failures.back().clause = place_in_source(violation.message);
    }
  }
  return failures;
}

}  // namespace faultline::chaos
