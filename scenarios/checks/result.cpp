#include "scenarios/checks/result.hpp"

#include <algorithm>

#include "core/wire/decoder.hpp"
#include "core/wire/encoder.hpp"

namespace faultline::scenario {
namespace {

/// The one encoding that puts no limit on a string.
constexpr wire::Format result_format{.encoding = wire::Encoding::jute};

}  // namespace

bool RunResult::passed() const {
  return std::ranges::none_of(violations, [](const Violation& violation) {
    return violation.expectation == Expectation::none;
  });
}

std::string_view name(Cause cause) { return cause == Cause::bug ? "bug" : "settings"; }

std::string serialize(const RunResult& result) {
  return std::string(wire::encode(result, result_format).flatten().text());
}

std::optional<RunResult> deserialize_result(std::string_view bytes) {
  return wire::decode<RunResult>(Bytes::copy_of(bytes), result_format);
}

}  // namespace faultline::scenario
