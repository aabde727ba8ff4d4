#pragma once

#include <iosfwd>
#include <optional>

#include "scenarios/cluster/run.hpp"
#include "tools/serve/arrival.hpp"
#include "tools/serve/terms.hpp"

/// A recording is a signature, a format number, and frames: the Terms, then each Arrival, then the
/// seal. A frame is the size of its content, the CRC-32C of that, and the content.
namespace faultline::serve {

/// These leave it to the caller to flush `out`, and to check it for errors.
void begin_recording(std::ostream& out, const Terms& terms);
void record(std::ostream& out, const Arrival& arrival);
void seal_recording(std::ostream& out, std::uint64_t trace_hash);

/// Whether `path` is a file that begins as a recording does, as far as it goes.
bool is_recording(const std::string& path);

struct Recording {
  std::string path;
  Terms terms;
  /// None if it is cut short.
  std::optional<std::uint64_t> trace_hash;
};

/// Checks the whole file. One that is cut short or damaged will do if it reaches past `until`.
Result<Recording, scenario::LoadError> open_recording(const std::string& path,
                                                      std::optional<Duration> until);

/// Runs `scenario`, which comes from the recording's terms, with what arrived then. It takes a
/// snapshot only if there is an `until`. Throws LimitExceeded.
scenario::Inspection replay(const Recording& recording, const scenario::Scenario& scenario,
                            const scenario::RunOptions& options, std::optional<Duration> until);

}  // namespace faultline::serve
