#pragma once

#include "core/log/log_directory.hpp"
#include "core/log/log_state.hpp"

namespace faultline::log {

/// Keeps the longest run of sound batches that starts with the first segment, and deletes the rest.
/// Below the newest snapshot that `recovery_point` covers, it reads only each segment's first and
/// last few kilobytes. What it finds and changes is not yet durable.
LogState recover(Storage& storage, LogDirectory& directory, Offset recovery_point);

/// The producers of the batches in `state`, from its last snapshot and the batches after that.
Result<ProducerTable> replay_producers(Storage& storage, LogDirectory& directory,
                                       const LogState& state);

}  // namespace faultline::log
