#include "reports/log_line.hpp"

#include <algorithm>

#include "core/settings/text.hpp"
#include "scenarios/cluster/layout.hpp"

namespace faultline::report {

std::string log_line_text(const scenario::LogLine& line) {
  return fmt::format("{:11.6f}s {:<12} {:<7} {}\n", to_seconds(line.at), line.node,
                     name_in(log_levels, line.level), line.text);
}

std::optional<std::string> unknown_log_node(const std::string& node,
                                            const scenario::Scenario& scenario) {
  const std::vector<scenario::NodeSpec> nodes = scenario::lay_out(scenario);
  std::vector<std::string_view> names = names_in(nodes);
  names.push_back(scenario::harness_name);
  if (node.empty() || std::ranges::count(names, node) > 0) return std::nullopt;
  return "unknown node " + quote(node) + suggestion(node, names);
}

}  // namespace faultline::report
