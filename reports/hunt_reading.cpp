#include <charconv>
#include <cmath>

#include "reports/hunt.hpp"
#include "reports/json_parts.hpp"
#include "scenarios/model/input.hpp"
#include "scenarios/model/spellings.hpp"
#include "scenarios/model/stamp.hpp"

namespace faultline::report {
namespace {

using scenario::Input;

/// Joining seeds takes time for each, so a damaged file must not claim too many.
constexpr std::uint64_t most_runs_in_a_shard = 1'000'000'000;

constexpr Named<scenario::Cause> causes[] = {{"bug", scenario::Cause::bug},
                                             {"settings", scenario::Cause::settings},
                                             {"application", scenario::Cause::application}};

std::uint64_t count_under(const Input& object, std::string_view key) {
  return object.required(key).whole_number(0, UINT64_MAX);
}

std::string text_under(const Input& object, std::string_view key) {
  const Input value = object.required(key);
  return value.is(scenario::JsonNode::Type::null) ? "" : value.text();
}

Duration read_seconds(const Input& input) {
  return std::chrono::milliseconds(std::llround(input.number(0, 1e9) * 1000));
}

Duration read_at(const Input& object) {
  return std::chrono::milliseconds(std::llround(object.required("at_ms").number(-1e12, 1e12)));
}

scenario::Violation read_violation(const Input& input) {
  scenario::Violation violation{
      .check = input.required("check").choice("check", scenario::check_names),
      .clause = text_under(input, "clause"),
      .cause = input.required("cause").choice("cause", causes),
      .at = read_at(input),
      .message = text_under(input, "message"),
      .advice = text_under(input, "advice")};
  for (const Input& line : input.required("story").items()) {
    violation.story.push_back({read_at(line), text_under(line, "text")});
  }
  return violation;
}

chaos::Failure read_failure(const Input& input) {
  chaos::Failure failure{.violation = read_violation(input),
                         .internal = input.required("internal").boolean(),
                         .count = count_under(input, "count"),
                         .repro = text_under(input, "repro"),
                         .faults_before = count_under(input, "faults_before"),
                         .faults_after = count_under(input, "faults_after"),
                         .shrink_runs = count_under(input, "shrink_runs"),
                         .fails_without_defect = input.required("fails_without_defect").boolean()};
  for (const Input& seed : input.required("seeds").one_or_more()) {
    failure.seeds.push_back(seed.whole_number(0, UINT64_MAX));
  }
  return failure;
}

chaos::SeedSet read_seeds(const Input& input, std::uint64_t runs) {
  std::vector<chaos::SeedSpan> spans;
  for (const Input& item : input.items()) {
    const chaos::SeedSpan span{count_under(item, "first"), count_under(item, "last"),
                               item.required("step").whole_number(1, UINT64_MAX)};
    const bool rises = span.first <= span.last && (spans.empty() || spans.back().last < span.first);
    if (!rises || span.size() > runs || span.at(span.size() - 1) != span.last) {
      item.refuse("these are not the seeds of the hunt's runs");
    }
    runs -= span.size();
    spans.push_back(span);
  }
  if (runs > 0) input.refuse("there are fewer seeds than runs");
  return chaos::SeedSet(std::move(spans));
}

chaos::Distribution read_distribution(const Input& input) {
  chaos::Distribution distribution;
  for (const Input& entry : input.members()) {
    const char* const end = entry.key().data() + entry.key().size();
    std::uint64_t value = 0;
    if (std::from_chars(entry.key().data(), end, value).ptr != end) entry.refuse("not a number");
    distribution.add(value, entry.whole_number(0, most_runs_in_a_shard));
  }
  return distribution;
}

chaos::HuntTiming read_timing(const Input& input) {
  chaos::HuntTiming timing{read_seconds(input.required("wall_s")),
                           read_seconds(input.required("cpu_s"))};
  const Input first_find = input.required("first_find_s");
  if (!first_find.is(scenario::JsonNode::Type::null)) timing.first_find = read_seconds(first_find);
  return timing;
}

chaos::HuntResult read_hunt(const Input& input) {
  if (!input.is(scenario::JsonNode::Type::object) || !input.find("failures")) {
    input.refuse("not what `faultline hunt --json` prints");
  }
  input.required("format").whole_number(results_format, results_format);
  const std::uint64_t runs = input.required("runs").whole_number(0, most_runs_in_a_shard);
  const Input distributions = input.required("distributions");
  chaos::HuntResult hunt{.terms = {.version = text_under(input, "version"),
                                   .scenario = text_under(input, "scenario"),
                                   .checksum = text_under(input, "checksum"),
                                   .defect = text_under(input, "defect"),
                                   .shrink_runs = count_under(input, "shrink_runs"),
                                   .recheck = count_under(input, "recheck")},
                         .seeds = read_seeds(input.required("seeds"), runs),
                         .interrupted = input.required("interrupted").boolean(),
                         .rechecked = count_under(input, "rechecked"),
                         .simulated_s = read_distribution(distributions.required("simulated_s")),
                         .records = read_distribution(distributions.required("records")),
                         .faults = read_distribution(distributions.required("faults")),
                         .messages = count_under(input, "messages"),
                         .trace_digest = scenario::read_hash(input.required("trace_digest")),
                         .timing = read_timing(input.required("timing"))};
  for (const Input& failure : input.required("failures").items()) {
    hunt.failures.push_back(read_failure(failure));
  }
  for (const Input& probe : input.required("probes").members()) {
    hunt.probes[probe.key()] = probe.whole_number(0, UINT64_MAX);
  }
  return hunt;
}

}  // namespace

Result<chaos::HuntResult, scenario::LoadError> parse_hunt_json(std::string_view text,
                                                               const std::string& source) {
  const auto document = scenario::parse_file(text, source);
  if (!document) return document.error();
  scenario::InputSource file{.name = source};
  try {
    return read_hunt(Input(*document, "", file));
  } catch (const scenario::BadInput& mistake) {
    return scenario::LoadError{mistake.message};
  }
}

}  // namespace faultline::report
