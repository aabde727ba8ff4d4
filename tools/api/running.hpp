#pragma once

#include "scenarios/model/load.hpp"
#include "tools/api/hosting.hpp"

// The ways to run a scenario's JSON with a program's code. They throw BadScenario.

namespace faultline::api {

/// A self-contained scenario, and what messages call it.
struct Document {
  scenario::JsonNode json;
  std::string source;
};

template <class T>
T or_refuse(Result<T, scenario::LoadError> result) {
  if (!result) throw BadScenario(result.error().message);
  return std::move(*result);
}

Document read_document(std::string_view text, const std::string& source,
                       const std::vector<std::string>& overrides = {});
Document read_document_file(const std::string& path);

enum class Origin : std::uint8_t { scenario, repro };

RunReport run(const Document& document, Origin origin, const Code& code, const RunOptions& options);
HuntReport hunt(const Document& document, const Code& code, const HuntOptions& options);
HuntReport shrink(const Document& document, const Code& code, std::uint64_t seed,
                  const HuntOptions& options);

}  // namespace faultline::api
