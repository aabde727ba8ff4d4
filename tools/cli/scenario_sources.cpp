#include "tools/cli/scenario_sources.hpp"

#include <filesystem>
#include <set>

#include "core/settings/names.hpp"
#include "scenarios/model/load.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

namespace fs = std::filesystem;

scenario::Scenario accept(Result<scenario::Loaded, scenario::LoadError> loaded) {
  if (!loaded) throw UsageError(loaded.error().message);
  for (const std::string& warning : loaded->warnings) print_warning(warning);
  return std::move(loaded->scenario);
}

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

scenario::Scenario load_built_in(const scenario::BuiltIn& built_in,
                                 const std::vector<std::string>& overrides) {
  return accept(scenario::load(built_in.text, std::string(built_in.name), overrides));
}

std::vector<scenario::Scenario> load_scenarios(const std::vector<std::string>& sources,
                                               const std::vector<std::string>& overrides) {
  std::vector<scenario::Scenario> scenarios;
  for (const std::string& source : sources) {
    std::error_code error;
    const fs::file_type type = fs::status(source, error).type();
    if (type == fs::file_type::not_found) {
      const scenario::BuiltIn* built_in = scenario::find_built_in(source);
      if (built_in == nullptr) refuse_missing(source);
      scenarios.push_back(load_built_in(*built_in, overrides));
    } else if (type == fs::file_type::directory) {
      const auto files = scenario_files_in(source, error);
      if (error) throw UsageError(fmt::format("{}: {}", source, error.message()));
      if (files.empty()) throw UsageError(source + ": the folder has no .json file");
      for (const auto& file : files)
        scenarios.push_back(accept(scenario::load_file(file, overrides)));
    } else {
      scenarios.push_back(accept(scenario::load_file(source, overrides)));
    }
  }
  return scenarios;
}

}  // namespace faultline::cli
