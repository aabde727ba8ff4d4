#include <nlohmann/json.hpp>

#include "chaos/compare/ranking.hpp"
#include "reports/comparison.hpp"
#include "reports/json_parts.hpp"
#include "scenarios/model/document.hpp"
#include "scenarios/model/write.hpp"

namespace faultline::report {
namespace {

/// As --set reads it.
Json setting_json(const std::string& value) {
  const auto parsed = scenario::parse_json(value);
  return parsed ? Json::parse(scenario::on_one_line(*parsed)) : Json(value);
}

Json spread_json(const std::optional<chaos::Spread>& spread) {
  if (!spread) return nullptr;
  return {{"median", three_places(spread->median)},
          {"min", three_places(spread->least)},
          {"max", three_places(spread->most)}};
}

Json summary_json(const chaos::Variant& variant) {
  if (variant.skipped) return nullptr;
  const auto& [kind, busiest, text] = variant.bottleneck;
  Json summary{
      {"limited_by",
       {{"kind", name(kind)}, {"busiest", busiest ? load_json(*busiest) : Json()}, {"text", text}}},
      {"copies_at_ack", {{"usual", variant.copies.usual}, {"least", variant.copies.least}}}};
  for (const chaos::FigureSpec& figure : chaos::figures()) {
    summary[std::string(figure.key)] = spread_json(variant[figure.figure]);
  }
  return summary;
}

Json variant_json(const chaos::Variant& variant, const std::vector<std::string>& keys) {
  Json json{{"settings", Json::object()},
            {"skipped", nullable(variant.skipped.value_or(""))},
            {"unbeaten", variant.unbeaten()},
            {"beaten_by", variant.beaten_by ? Json(*variant.beaten_by) : Json()},
            {"meets_expect", variant.meets_expect()},
            {"passes", variant.passes},
            {"misses", variant.misses},
            {"broken_checks", Json::array()},
            {"summary", summary_json(variant)},
            {"runs", Json::array()}};
  for (std::size_t key = 0; key < keys.size(); ++key) {
    json["settings"][keys[key]] = setting_json(variant.values[key]);
  }
  for (const auto check : broken_checks(variant)) json["broken_checks"].push_back(name(check));
  for (const scenario::RunResult& run : variant.runs) json["runs"].push_back(run_json(run));
  return json;
}

}  // namespace

std::string comparison_json(const chaos::Comparison& comparison, std::string_view version) {
  Json document = new_document(version);
  document["scenario"] = comparison.scenario;
  document["keys"] = comparison.keys;
  document["seeds"] = comparison.seeds;
  document["same_fault_plans"] = comparison.same_fault_plans;
  document["notes"] = comparison.notes;
  for (const chaos::Variant& variant : comparison.variants) {
    document["variants"].push_back(variant_json(variant, comparison.keys));
  }
  return printed(document);
}

}  // namespace faultline::report
