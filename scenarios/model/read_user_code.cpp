#include <set>

#include "core/settings/text.hpp"
#include "scenarios/model/client_keys.hpp"
#include "scenarios/model/limits.hpp"

namespace faultline::scenario {

void read_processes(const Input& processes, Scenario& scenario) {
  std::int32_t clients = scenario.clients();
  for (const Input& input : processes.members()) {
    ProcessSpec process{.name = read_client_name(input)};
    input.allow_keys({"count", "rack"});
    if (scenario.find_producer(process.name) || scenario.find_group(process.name)) {
      input.refuse("a producer, a group or a pipeline has the same name");
    }
    if (const auto count = input.find("count")) process.count = count->count(1, limits::clients);
    process.rack = read_rack(input, scenario.cluster);
    limit_clients(input, clients += process.count);
    scenario.processes.push_back(std::move(process));
  }
}

void read_user_checks(const Input& checks, Scenario& scenario) {
  std::set<std::string> names;
  for (const Input& item : checks.items()) {
    if (!names.insert(checked_name(item, item.text())).second) {
      item.refuse(quote(item.text()) + " is listed twice");
    }
  }
  scenario.checks.assign(names.begin(), names.end());
}

}  // namespace faultline::scenario
