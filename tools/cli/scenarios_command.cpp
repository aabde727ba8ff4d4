#include <algorithm>

#include "core/settings/names.hpp"
#include "core/settings/text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/scenario_sources.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {

ExitCode scenarios_command(const std::optional<std::string>& name) {
  const auto names = names_in(scenario::built_ins());
  if (name) {
    const scenario::BuiltIn* built_in = scenario::find_built_in(*name);
    if (built_in == nullptr) {
      throw UsageError("unknown built-in scenario " + quote(*name) + suggestion(*name, names));
    }
    print(built_in->text);
    return ExitCode::held;
  }
  const std::size_t width = std::ranges::max(names, {}, &std::string_view::size).size();
  for (const scenario::BuiltIn& built_in : scenario::built_ins()) {
    print(fmt::format("{:<{}}  {}\n", built_in.name, width, load_built_in(built_in).description));
  }
  return ExitCode::held;
}

}  // namespace faultline::cli
