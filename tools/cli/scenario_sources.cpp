#include "tools/cli/scenario_sources.hpp"

#include <filesystem>
#include <set>

#include "core/settings/names.hpp"
#include "scenarios/model/text_file.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

namespace fs = std::filesystem;

/// In order of name. Hidden files, which editors leave behind, are passed over.
std::set<std::string> scenario_files_in(const fs::path& folder, std::error_code& error) {
  std::set<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const fs::path& path = entry.path();
    if (path.extension() == ".json" && !path.filename().string().starts_with('.')) {
      files.insert(path.string());
    }
  }
  return files;
}

[[noreturn]] void refuse_missing(const std::string& source) {
  const fs::path folder = fs::path(source).parent_path();
  std::error_code ignored;
  const auto files = scenario_files_in(folder.empty() ? "." : folder, ignored);
  std::vector<std::string_view> names(files.begin(), files.end());
  if (folder.empty()) {
    for (const auto& built_in : scenario::built_ins()) names.push_back(built_in.name);
  }
  throw UsageError(fmt::format("{}: no such file, folder or built-in scenario{}", source,
                               names.empty() ? "" : suggestion(source, names)));
}

}  // namespace

scenario::Loaded accept_scenario(Result<scenario::Loaded, scenario::LoadError> result) {
  scenario::Loaded loaded = or_refuse(std::move(result));
  if (loaded.scenario.needs_user_code()) {
    throw UsageError(fmt::format(
        "{}: its \"processes\" and \"checks\" are C++ code that this program does not have. Run it "
        "from the program that defines them, with Scenario::replay or Scenario::load",
        loaded.scenario.source));
  }
  for (const std::string& warning : loaded.warnings) print_warning(warning);
  return loaded;
}

std::string read_scenario_text(const std::string& source) {
  std::error_code ignored;
  if (fs::status(source, ignored).type() != fs::file_type::not_found) {
    return or_refuse(scenario::read_text_file(source));
  }
  const scenario::BuiltIn* built_in = scenario::find_built_in(source);
  if (built_in == nullptr) refuse_missing(source);
  return std::string(built_in->text);
}

std::vector<scenario::Loaded> load_scenarios(const std::vector<std::string>& sources,
                                             const std::vector<std::string>& overrides) {
  std::vector<scenario::Loaded> scenarios;
  for (const std::string& source : sources) {
    std::error_code error;
    if (!fs::is_directory(source, error)) {
      scenarios.push_back(
          accept_scenario(scenario::load(read_scenario_text(source), source, overrides)));
      continue;
    }
    const auto files = scenario_files_in(source, error);
    if (error) throw UsageError(fmt::format("{}: {}", source, error.message()));
    if (files.empty()) throw UsageError(source + ": the folder has no .json file");
    for (const std::string& file : files) {
      scenarios.push_back(accept_scenario(scenario::load_file(file, overrides)));
    }
  }
  return scenarios;
}

}  // namespace faultline::cli
