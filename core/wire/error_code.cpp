#include "core/wire/error_code.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace faultline::wire {
namespace {

enum class Remedy { none, retry, refresh };

struct ErrorFacts {
  ErrorCode code;
  std::string_view name;
  Remedy remedy;
};

constexpr std::array known_errors{
#define FAULTLINE_FACTS(error, number, remedy) ErrorFacts{ErrorCode::error, #error, Remedy::remedy},
    FAULTLINE_KAFKA_ERRORS(FAULTLINE_FACTS)
#undef FAULTLINE_FACTS
};

ErrorFacts facts_of(ErrorCode code) {
  const auto* found = std::ranges::lower_bound(known_errors, code, {}, &ErrorFacts::code);
  if (found != known_errors.end() && found->code == code) return *found;
  return {code, {}, Remedy::none};
}

}  // namespace

std::string name(ErrorCode code) {
  std::string spelled(facts_of(code).name);
  if (spelled.empty()) return fmt::format("ERROR_{}", static_cast<int>(code));
  for (char& letter : spelled) {
    if (letter != '_') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return spelled;
}

bool retriable(ErrorCode code) { return facts_of(code).remedy != Remedy::none; }

bool means_stale_metadata(ErrorCode code) { return facts_of(code).remedy == Remedy::refresh; }

}  // namespace faultline::wire
