#pragma once

#include <optional>
#include <span>
#include <string>

#include "chaos/hunt/result.hpp"
#include "scenarios/model/document.hpp"

/// A failure's scenario as a file.
namespace faultline::chaos {

/// "mine-durability-17". A seed fails in one way only, so no two of a hunt are the same.
std::string repro_name(const HuntTerms& terms, const Failure& failure);

/// `trace_hash` is none if the run did not finish.
std::string repro_text(const HuntTerms& terms, const Failure& failure, scenario::JsonNode document,
                       std::optional<std::uint64_t> trace_hash);

/// Puts `checks` under `expect.allow`, in place of what was there.
void set_allowed(scenario::JsonNode& document, std::span<const scenario::CheckName> checks);

}  // namespace faultline::chaos
