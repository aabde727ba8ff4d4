#include <algorithm>
#include <memory>

#include "core/settings/names.hpp"
#include "core/settings/text.hpp"
#include "reports/json.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/scenario_sources.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

struct ScenariosArguments {
  std::optional<std::string> name;
  bool json = false;
};

ExitCode show_scenarios(const std::optional<std::string>& name, bool json) {
  const auto names = names_in(scenario::built_ins());
  if (name) {
    const scenario::BuiltIn* built_in = scenario::find_built_in(*name);
    if (built_in == nullptr) {
      throw UsageError("unknown built-in scenario " + quote(*name) + suggestion(*name, names));
    }
    print(json ? report::without_comments(built_in->text) : std::string(built_in->text));
    return ExitCode::held;
  }
  std::vector<scenario::Scenario> all;
  for (const auto& built_in : scenario::built_ins()) {
    all.push_back(or_refuse(scenario::load(built_in.text, std::string(built_in.name))).scenario);
  }
  if (json) {
    print(report::json_listing(all, FAULTLINE_VERSION));
    return ExitCode::held;
  }
  const std::size_t width = std::ranges::max(names, {}, &std::string_view::size).size();
  for (const scenario::Scenario& each : all) {
    print(fmt::format("{:<{}}  {}\n", each.name, width, each.description));
  }
  return ExitCode::held;
}

}  // namespace

Command scenarios_command() {
  const auto asked = std::make_shared<ScenariosArguments>();
  return {"scenarios",
          "List the built-in scenarios, or print one to start from",
          {text_option("NAME", "", "The scenario to print", asked->name),
           flag_option("--json", "Print one JSON document, without comments", asked->json)},
          [asked] { return show_scenarios(asked->name, asked->json); }};
}

}  // namespace faultline::cli
