#include "reports/json.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "reports/json_parts.hpp"
#include "reports/replay.hpp"
#include "scenarios/model/defects.hpp"
#include "scenarios/model/stamp.hpp"

namespace faultline::report {
namespace {

double fractional_millis(Duration duration) { return three_places(to_seconds(duration) * 1000); }

Json latency_json(const scenario::Latency& latency) {
  return {{"p50", fractional_millis(latency.p50)},
          {"p99", fractional_millis(latency.p99)},
          {"max", fractional_millis(latency.max)}};
}

Json throughput_json(const scenario::Throughput& throughput) {
  return {{"records_per_s", three_places(throughput.records_per_s())},
          {"bytes_per_s", three_places(throughput.bytes_per_s())}};
}

Json phase_json(const scenario::PhaseFigures& phase) {
  const Duration length = phase.throughput.period;
  return {{"duration_ms", to_millis(length)},
          {"acked", phase.acked},
          {"consumed", phase.consumed},
          {"throughput", length > 0s ? throughput_json(phase.throughput) : Json()},
          {"ack_latency_ms", phase.acked > 0 ? latency_json(phase.ack_latency) : Json()},
          {"end_to_end_ms", phase.consumed > 0 ? latency_json(phase.end_to_end) : Json()}};
}

Json usage_json(const scenario::Usage& usage) {
  Json loads = Json::array();
  for (const scenario::Load& load : usage.loads) loads.push_back(load_json(load));
  return {{"disk_bytes", usage.disk_bytes},
          {"network_bytes", usage.network_bytes},
          {"cross_rack_bytes", usage.cross_rack_bytes},
          {"loads", std::move(loads)}};
}

void add_figures(Json& to, const scenario::Figures& figures) {
  const scenario::RecordCounts& records = figures.records;
  to["records"] = {{"sent", records.sent},
                   {"acked", records.acked},
                   {"failed", records.failed},
                   {"consumed", records.consumed},
                   {"redelivered", records.redelivered},
                   {"lost", records.lost},
                   {"duplicated", records.duplicated}};
  to["throughput"] = throughput_json(figures.throughput);
  to["ack_latency_ms"] = latency_json(figures.ack_latency);
  to["end_to_end_ms"] = latency_json(figures.end_to_end);
  to["max_lag_records"] = figures.max_lag_records;
  to["unavailable_ms"] = to_millis(figures.unavailable);
}

Json faults_json(const std::vector<scenario::AppliedFault>& faults) {
  Json list = Json::array();
  for (const scenario::AppliedFault& fault : faults) {
    list.push_back(
        {{"at_ms", to_millis(fault.at)}, {"kind", fault.kind}, {"target", fault.target}});
  }
  return list;
}

Json operations_json(const std::vector<scenario::AppliedOperation>& operations) {
  Json list = Json::array();
  for (const auto& [at, ended, kind, title] : operations) {
    list.push_back({{"at_ms", to_millis(at)},
                    {"ended_ms", ended == forever ? Json() : Json(to_millis(ended))},
                    {"kind", kind}});
  }
  return list;
}

}  // namespace

std::string printed(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

double three_places(double value) { return std::round(value * 1000) / 1000; }

const char* verdict_word(bool passed) { return passed ? "pass" : "fail"; }

Json violation_json(const scenario::Violation& violation) {
  Json story = Json::array();
  for (const scenario::StoryLine& line : violation.story) {
    story.push_back({{"at_ms", to_millis(line.at)}, {"text", line.text}});
  }
  return {{"check", name(violation.check)},
          {"clause", violation.clause},
          {"cause", name(violation.cause)},
          {"at_ms", to_millis(violation.at)},
          {"message", violation.message},
          {"expected", violation.expectation != scenario::Expectation::none},
          {"story", std::move(story)},
          {"advice", violation.advice}};
}

Json load_json(const scenario::Load& load) {
  return {{"node", load.node},
          {"resource", name(load.resource)},
          {"busy", load.busy_permille / 1000.0}};
}

Json run_json(const scenario::RunResult& run) {
  Json json{{"scenario", run.scenario},
            {"seed", run.seed},
            {"verdict", verdict_word(run.passed())},
            {"behaves_like", run.behaves_like},
            {"defect", run.has_defect() ? Json(run.defect) : Json()},
            {"trace_hash", run.real ? Json() : Json(scenario::hash_text(run.trace_hash))},
            {"replay", replay_command(run)},
            {"violations", Json::array()},
            {"warnings", run.warnings},
            {"faults", faults_json(run.faults)},
            {"faults_that_hit_nothing", faults_json(run.faults_that_hit_nothing)},
            {"operations", operations_json(run.operations)}};
  for (const auto& violation : run.violations)
    json["violations"].push_back(violation_json(violation));
  add_figures(json, run.totals);
  json["transactions"] = {{"committed", run.transactions.committed},
                          {"aborted", run.transactions.aborted},
                          {"unanswered", run.transactions.unanswered}};
  json["cross_rack_bytes"] = run.simulation.cross_rack_bytes;
  json["steady"] = phase_json(run.steady);
  json["under_faults"] = phase_json(run.under_faults);
  json["rebalances"] = {{"count", run.rebalances.count},
                        {"total_ms", to_millis(run.rebalances.total)},
                        {"longest_ms", to_millis(run.rebalances.longest)}};
  json["usage"] = run.real ? Json() : usage_json(run.usage);
  if (run.real) json["real"] = true;
  json["topics"] = Json::object();
  for (const auto& [topic, figures] : run.topics) add_figures(json["topics"][topic], figures);
  json["simulation"] = {
      {"simulated_s", three_places(to_seconds(run.simulation.simulated))},
      {"events", run.simulation.events},
      {"messages", run.simulation.messages},
      {"cpu_s", to_seconds(std::chrono::ceil<std::chrono::microseconds>(run.simulation.cpu))}};
  return json;
}

Json nullable(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json new_document(std::string_view version) {
  return {{"format", results_format}, {"version", version}};
}

std::string json_document(std::span<const scenario::RunResult> runs, std::string_view version) {
  Json document = new_document(version);
  document["verdict"] = verdict_word(std::ranges::all_of(runs, &scenario::RunResult::passed));
  document["runs"] = Json::array();
  for (const scenario::RunResult& run : runs) document["runs"].push_back(run_json(run));
  return printed(document);
}

std::string json_listing(std::span<const scenario::Scenario> scenarios, std::string_view version) {
  Json list = Json::array();
  for (const scenario::Scenario& each : scenarios) {
    list.push_back({{"name", each.name}, {"description", each.description}});
  }
  Json document = new_document(version);
  document["scenarios"] = std::move(list);
  return printed(document);
}

std::string json_defects(std::string_view version) {
  Json document = new_document(version);
  for (const scenario::KnownDefect& defect : scenario::defects) {
    document["defects"].push_back(
        {{"name", defect.name}, {"origin", defect.origin}, {"mistake", defect.mistake}});
  }
  return printed(document);
}

std::string without_comments(std::string_view json) {
  return printed(Json::parse(json, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true));
}

}  // namespace faultline::report
