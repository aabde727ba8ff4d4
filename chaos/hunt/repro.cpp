#include "chaos/hunt/repro.hpp"

#include <fmt/core.h>

#include <cctype>

#include "scenarios/model/stamp.hpp"
#include "scenarios/model/write.hpp"

namespace faultline::chaos {

std::string repro_name(const HuntTerms& terms, const Failure& failure) {
  constexpr std::size_t longest_part = 64;
  const scenario::Violation& violation = failure.violation;
  const std::string what = failure.internal ? violation.clause : std::string(name(violation.check));
  std::string text;
  for (const std::string& part : {terms.scenario, terms.defect, what}) {
    for (const unsigned char letter : part.substr(0, longest_part)) {
      text += std::isalnum(letter) != 0 || letter == '-' ? static_cast<char>(letter) : '_';
    }
    if (!part.empty()) text += '-';
  }
  return text + std::to_string(failure.seeds.front());
}

std::string repro_text(const HuntTerms& terms, const Failure& failure, scenario::JsonNode document,
                       std::optional<std::uint64_t> trace_hash) {
  using scenario::json_string;
  document.set("name", json_string(repro_name(terms, failure)));
  document.set("description", json_string(fmt::format("{}: {}", name(failure.violation.check),
                                                      failure.violation.message)));
  document.set("version", json_string(terms.version));
  if (!terms.defect.empty()) document.set("defect", json_string(terms.defect));
  if (trace_hash) scenario::put_stamp(document, terms.version, *trace_hash);
  return scenario::format_json(document);
}

void set_allowed(scenario::JsonNode& document, std::span<const scenario::CheckName> checks) {
  scenario::JsonNode allowed{.type = scenario::JsonNode::Type::list};
  for (const scenario::CheckName check : checks) {
    allowed.children.push_back(scenario::json_string(std::string(name(check))));
  }
  scenario::JsonNode& expect = document.member("expect");
  expect.type = scenario::JsonNode::Type::object;
  expect.set("allow", std::move(allowed));
}

}  // namespace faultline::chaos
