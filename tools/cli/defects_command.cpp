#include <memory>

#include "reports/json.hpp"
#include "scenarios/model/defects.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

std::string defects_table() {
  std::size_t name_width = 0;
  std::size_t origin_width = 0;
  for (const scenario::KnownDefect& defect : scenario::defects) {
    name_width = std::max(name_width, defect.name.size());
    origin_width = std::max(origin_width, defect.origin.size());
  }
  std::string table;
  for (const scenario::KnownDefect& defect : scenario::defects) {
    table += fmt::format("{:{}}  {:{}}  {}\n", defect.name, name_width, defect.origin, origin_width,
                         defect.mistake);
  }
  return table;
}

}  // namespace

Command defects_command() {
  const auto json = std::make_shared<bool>(false);
  return {"defects", "List the known bugs that --defect puts back", {json_option(*json)}, [json] {
            print(*json ? report::json_defects(FAULTLINE_VERSION) : defects_table());
            return ExitCode::held;
          }};
}

}  // namespace faultline::cli
