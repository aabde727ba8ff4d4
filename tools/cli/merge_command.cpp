#include <memory>

#include "reports/hunt.hpp"
#include "scenarios/model/text_file.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/hunt_console.hpp"
#include "tools/cli/scenario_sources.hpp"

namespace faultline::cli {
namespace {

struct MergeArguments {
  std::vector<std::string> files;
  bool json = false;
  std::optional<std::string> junit_path;
  std::optional<std::string> html_path;
};

chaos::HuntResult merge_files(const std::vector<std::string>& files) {
  if (files.empty()) throw UsageError("merge needs files that `faultline hunt --json` has printed");
  std::vector<chaos::HuntResult> shards;
  for (const std::string& file : files) {
    shards.push_back(
        or_refuse(report::parse_hunt_json(or_refuse(scenario::read_text_file(file)), file)));
  }
  auto whole = chaos::merge(shards);
  if (whole) return std::move(*whole);
  const auto& [one, other, problem] = whole.error();
  throw UsageError(
      fmt::format("{} and {} are not shards of one hunt: {}", files[one], files[other], problem));
}

ExitCode run_merge(const MergeArguments& arguments) {
  const chaos::HuntResult whole = merge_files(arguments.files);
  std::vector<std::string> in_use = arguments.files;
  HuntReports reports;
  reports.junit = open_output("--junit", arguments.junit_path, in_use);
  reports.html = open_output("--html", arguments.html_path, in_use);
  for (const chaos::Failure& failure : whole.failures) {
    if (!arguments.json) print(report::failure_text(failure, whole.terms, stdout_colour()) + '\n');
  }
  return conclude(whole, arguments.json, reports);
}

}  // namespace

Command merge_command() {
  const auto merge = std::make_shared<MergeArguments>();
  return {
      "merge",
      "Join the results of a hunt's shards",
      {list_option("FILE", "", "What a shard's hunt --json printed", merge->files),
       json_option(merge->json), junit_option(merge->junit_path), html_option(merge->html_path)},
      [merge] { return run_merge(*merge); }};
}

}  // namespace faultline::cli
