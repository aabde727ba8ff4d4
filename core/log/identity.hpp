#pragma once

#include <optional>
#include <string>

#include "core/runtime/ids.hpp"
#include "core/runtime/runtime.hpp"

namespace faultline::log {

/// The layout of a data directory that this build writes, and the newest that it can read.
inline constexpr int directory_format = 1;

/// Whose a data directory is, as its meta.properties says.
struct Identity {
  BrokerId broker;
  std::string cluster_id;
};

/// None for a directory that is new. Changes nothing. The error says why `broker` must not use the
/// directory, and what to do.
Result<std::optional<Identity>, std::string> read_identity(Disk& disk, const std::string& directory,
                                                           BrokerId broker);

/// Makes the directory if need be.
Handle write_identity(Runtime& runtime, const std::string& directory, const Identity& identity,
                      Callback<std::error_code> done);

}  // namespace faultline::log
