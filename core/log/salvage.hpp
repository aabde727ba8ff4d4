#pragma once

#include "core/log/log_directory.hpp"

/// What recovery cuts from a damaged log may be the only copy of sound records, so it is kept in
/// files that only an operator deletes. A torn tail is not: nobody was promised that.
namespace faultline::log {

/// Leaves word for the next recovery, which cannot tell damage from a torn tail by itself.
void note_damage(Storage& storage, const LogDirectory& directory);
/// Whether there was such word.
bool take_note_of_damage(Storage& storage, const LogDirectory& directory);

/// Keeps the bytes of `segment` from `position` on. They are the records from `first` on.
void set_aside(Storage& storage, const LogDirectory& directory, Segment& segment,
               std::uint64_t position, Offset first);

}  // namespace faultline::log
