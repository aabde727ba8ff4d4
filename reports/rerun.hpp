#pragma once

#include <optional>
#include <string>

#include "reports/text.hpp"
#include "scenarios/cluster/snapshot.hpp"
#include "scenarios/model/stamp.hpp"

/// What `faultline replay` has to show.
namespace faultline::report {

struct Rerun {
  /// The program's.
  std::string version;
  /// The file's.
  std::optional<scenario::Stamp> stamp;
  /// None if the run was stopped before its end.
  std::optional<scenario::RunResult> result;
  std::optional<scenario::Snapshot> snapshot;
};

/// How a rerun's trace hash stands to the file's.
enum class HashMatch : std::uint8_t {
  matched,
  differs,        ///< and should not
  other_version,  ///< it differs, and may
  edited,         ///< likewise
  not_recorded,
  not_compared,  ///< the run was stopped
};

HashMatch match_of(const Rerun& rerun);
/// The same in words, as whole lines.
std::string match_text(const Rerun& rerun, Colour colour = Colour::off);

std::string rerun_text(const Rerun& rerun, Colour colour = Colour::off);
/// The document of `run --json`, with `hash` and any `state`.
std::string rerun_json(const Rerun& rerun);

}  // namespace faultline::report
