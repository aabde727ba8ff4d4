#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/runtime/defect.hpp"
#include "core/runtime/result.hpp"
#include "scenarios/model/scenario.hpp"
#include "scenarios/model/stamp.hpp"

namespace faultline::scenario {

/// Bad input, in a line that names the file and the key.
struct LoadError {
  std::string message;
};

struct Loaded {
  Scenario scenario;
  /// Input that was accepted but has no effect, such as a Kafka setting that is not modelled.
  std::vector<std::string> warnings;
  /// The switch that the file asks to be run with.
  Defect defect = Defect::none;
  std::optional<Stamp> stamp;
  /// Its source, then each `config_file` and profile. No output may replace them.
  std::vector<std::string> files;
};

/// What a scenario is loaded for. One that is served without a `duration` lasts until it is ended.
enum class Use : std::uint8_t { run, serve, serve_until_ended };

/// parse_json, with a message that names `source`.
Result<JsonNode, LoadError> parse_file(std::string_view text, const std::string& source);

/// Reads a scenario from JSON text. `source` names it in messages, and a `config_file` is looked
/// for beside it. Each of `overrides` is the KEY=VALUE of a --set, and later ones win.
Result<Loaded, LoadError> load(std::string_view text, const std::string& source,
                               const std::vector<std::string>& overrides = {});

Result<Loaded, LoadError> load_file(const std::string& path,
                                    const std::vector<std::string>& overrides = {});

/// The same, for JSON that is parsed already.
Result<Loaded, LoadError> load_document(JsonNode document, const std::string& source,
                                        const std::vector<std::string>& overrides = {},
                                        Use use = Use::run);

/// The JSON of a scenario with `overrides` applied and each `config_file` read into its `config`,
/// so that it means the same wherever it is written.
Result<JsonNode, LoadError> self_contained(std::string_view text, const std::string& source,
                                           const std::vector<std::string>& overrides = {});

}  // namespace faultline::scenario
