#include <nlohmann/json.hpp>

#include "reports/hunt.hpp"
#include "reports/json_parts.hpp"
#include "reports/replay.hpp"
#include "scenarios/model/stamp.hpp"

namespace faultline::report {
namespace {

Json failure_json(const chaos::Failure& failure, const chaos::HuntTerms& terms) {
  Json json{{"seed", failure.seeds.front()}};
  json.update(violation_json(failure.violation));
  json.erase("expected");
  json.update({{"internal", failure.internal},
               {"repro", nullable(failure.repro)},
               {"replay", replay_command(failure, terms)},
               {"faults_before", failure.faults_before},
               {"faults_after", failure.faults_after},
               {"shrink_runs", failure.shrink_runs},
               {"fails_without_defect", failure.fails_without_defect},
               {"count", failure.count},
               {"seeds", failure.seeds}});
  return json;
}

Json seeds_json(const chaos::SeedSet& seeds) {
  Json spans = Json::array();
  for (const auto& [first, last, step] : seeds.spans()) {
    spans.push_back({{"first", first}, {"last", last}, {"step", step}});
  }
  return spans;
}

Json distribution_json(const chaos::Distribution& distribution) {
  Json counts = Json::object();
  for (const auto& [value, times] : distribution.counts) counts[std::to_string(value)] = times;
  return counts;
}

Json timing_json(const chaos::HuntTiming& timing) {
  const auto seconds = [](Duration duration) { return three_places(to_seconds(duration)); };
  return {{"wall_s", seconds(timing.wall)},
          {"cpu_s", seconds(timing.cpu)},
          {"first_find_s", timing.first_find ? Json(seconds(*timing.first_find)) : Json()}};
}

}  // namespace

std::string hunt_json(const chaos::HuntResult& hunt) {
  const chaos::HuntTerms& terms = hunt.terms;
  Json failures = Json::array();
  for (const chaos::Failure& failure : hunt.failures) {
    failures.push_back(failure_json(failure, hunt.terms));
  }
  Json probes = Json::object();
  for (const auto& [probe, hits] : hunt.probes) probes[probe] = hits;
  const auto seeds_to_first_find = hunt.seeds_to_first_find();

  Json document = new_document(terms.version);
  document.update(
      {{"verdict", verdict_word(hunt.failures.empty())},
       {"scenario", nullable(terms.scenario)},
       {"checksum", nullable(terms.checksum)},
       {"defect", nullable(terms.defect)},
       {"shrink_runs", terms.shrink_runs},
       {"recheck", terms.recheck},
       {"seeds", seeds_json(hunt.seeds)},
       {"interrupted", hunt.interrupted},
       {"runs", hunt.seeds.size()},
       {"failed", hunt.failed_runs()},
       {"rechecked", hunt.rechecked},
       {"seeds_to_first_find", seeds_to_first_find ? Json(*seeds_to_first_find) : Json()},
       {"timing", timing_json(hunt.timing)},
       {"failures", std::move(failures)},
       {"median",
        {{"simulated_s", hunt.simulated_s.median()},
         {"records", hunt.records.median()},
         {"faults", hunt.faults.median()}}},
       {"messages", hunt.messages},
       {"mean_messages", hunt.mean_messages()},
       {"trace_digest", scenario::hash_text(hunt.trace_digest)},
       {"probes", std::move(probes)},
       {"probes_never_reached", hunt.probes_never_reached()},
       {"distributions",
        {{"simulated_s", distribution_json(hunt.simulated_s)},
         {"records", distribution_json(hunt.records)},
         {"faults", distribution_json(hunt.faults)}}}});
  return printed(document);
}

}  // namespace faultline::report
